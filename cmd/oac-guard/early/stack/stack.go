// Package stack grows the main goroutine's stack once, before the libraries start up. Import it for that effect.
//
// The stack starts small, and Go doubles it whenever it runs out. Each time it copies every frame, and reads that function's
// tables from the program's file. Here there are only two frames. The package imports nothing, so that it comes early.
package stack

// size is enough for a hook call.
const size = 48 << 10

func init() { reserve(false) }

// reserve has a large frame, and never writes to it.
//
//go:noinline
func reserve(use bool) {
	if use {
		var frame [size]byte
		keep(&frame)
	}
}

//go:noinline
func keep(*[size]byte) {}
