// Package origin says where something is written: in which file, on which line, in which Git work tree.
package origin

import "fmt"

// A Place is a line of a file. File can be opened from the working directory, and Line is 0 when it is not known.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Pin is the tag or commit at which the file was read, if that was not in the work tree.
	Pin string `json:"pin,omitempty"`
}

// Where returns file:line, or as much of it as is known.
func (p Place) Where() string {
	where := p.File
	if p.Line != 0 {
		where = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Pin != "" {
		where += " at " + p.Pin
	}
	return where
}
