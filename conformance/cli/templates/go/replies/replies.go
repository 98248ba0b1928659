// Package replies sets descriptor 1 aside for the protocol, so that whatever the library prints
// goes to the log. Its name and its one import make Go start it before package os, and so before
// any library whose init function prints.
package replies

import "syscall"

// Descriptor leads to the process's first standard output.
var Descriptor = setAside()

func setAside() uintptr {
	kept, err := syscall.Dup(1)
	if err != nil {
		panic(err)
	}
	syscall.CloseOnExec(kept)
	// Dup takes the lowest free number. Not every system has Dup2.
	syscall.Close(1)
	if _, err := syscall.Dup(2); err != nil {
		panic(err)
	}
	return uintptr(kept)
}
