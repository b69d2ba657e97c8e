// Package stackconfig layers a stack's Pulumi config and decodes it strictly into a struct.
//
// The layers, lowest first, are the struct's own defaults, the key defaults, the stack's entry under the key
// environments, the entry of aws:region under the key regions, and the stack's own keys. The key environment picks the
// first entry; the default is the stack's name. Maps merge; lists and scalars replace; null forgets the layers below.
//
// In text and in a map's keys, ${stack.name}, ${stack.environment} and ${stack.region} are then filled in. So are
// ${stack.cluster}, which is the setting cluster.name or else the stack's name, and ${stack.account}, which is accountId.
//
// The struct's fields are described by tags:
//
//	json:"name"     the setting's key
//	default:"..."   its built-in default: text for a string, JSON otherwise
//	enum:"a,b"      the values that a string may take
//	only:"built"    it applies only while its sibling `existing` is unset
//	only:"built:x"  it applies only while `existing` is unset in its sibling x
//	inherit:"built" a lower layer's value applies only while its sibling `existing` is unset
//	secret:"true"   a top-level key that holds credentials and is not layered
//	late:"true"     it may be unknown in a preview; see package late
//
// A type with an UnmarshalJSON method gets its layered JSON as it is.
package stackconfig
