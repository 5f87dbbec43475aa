// Package fault has only tests. They kill the real binary, fill its disk, set the gate's
// clock back, and open the store that the first release wrote.
package fault
