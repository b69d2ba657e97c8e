package model

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// A Pending render adds a chart's objects, and its gaps, to a unit. serves reports whether the unit's cluster gets an API
// from a CRD, which a chart may ask. It may be nil.
type Pending func(to *Unit, serves func(api string) bool)

// AddInput makes Inputs change with a plain value.
func (u *Unit) AddInput(value any) {
	sum := sha256.Sum256(fmt.Appendln(nil, u.Inputs, value))
	u.Inputs = hex.EncodeToString(sum[:16])
}
