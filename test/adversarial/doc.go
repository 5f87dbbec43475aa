// Package adversarial holds only tests, of the gate at its worst moments: under a matcher that
// tries to get calls past it, under a dishonest holder of an agent's token,
// and killed in the middle of a rollback.
//
// PRECEDENT_TEST_HISTORIES names more history files to play, as a list of patterns in the form of PATH.
package adversarial
