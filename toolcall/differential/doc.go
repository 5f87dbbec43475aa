// Package differential contains only tests. They run the installed programs that the program table
// counts as ignored, with generated arguments and under strace, and fail if a program writes,
// executes, connects or reads something that the command's needs do not cover.
//
// PRECEDENT_TEST_PROGRAMS=slice runs a seeded sample for each program, and PRECEDENT_TEST_PROGRAMS=all
// runs every generated command. Both need Linux, bubblewrap and strace.
package differential
