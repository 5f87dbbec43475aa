// Command empty does nothing: it is the least that a Go process costs.
package main

func main() {}
