//go:build !linux

package sandbox

import "syscall"

// childAttributes keeps the terminal's signals from the server.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
