// Package process starts programs so that they, and whatever they start, can be ended later, even
// by another process and after a crash.
//
// Each program leads a new Unix session, which its descendants stay in although Pulumi gives each
// plugin a process group of its own. A file records the session's ID, and the session inherits a
// lock on that file. Only a session whose lock is still held is killed, so an ID that the system
// has given to a stranger since is left alone.
package process
