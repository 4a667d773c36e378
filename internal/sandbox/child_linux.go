package sandbox

import "syscall"

// childAttributes keeps the terminal's signals from the server, and ends it when we die.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
