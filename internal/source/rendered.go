package source

import "bytes"

// RenderedMark starts each file that render --out writes.
const RenderedMark = "# gitops-bridge render wrote "

// IsRendered reports whether a file is our own output. Committed beside its inputs, it must not be taken for one of them.
func IsRendered(content []byte) bool { return bytes.HasPrefix(content, []byte(RenderedMark)) }
