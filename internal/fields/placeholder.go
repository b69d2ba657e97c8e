package fields

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// PlaceholderMark is in every placeholder. It is digits, because they fit into every kind of ID and survive a change of case.
const PlaceholderMark = "73519028640517"

// TextForm is the form of a placeholder that is a legal domain, bucket, tag and label.
const TextForm = "unknown-%s"

// Late is what the tag late says. Form, that of the setting's placeholders, is empty if there is no such tag.
type Late struct {
	Form       string
	List, Lazy bool
}

func readLate(tag string) Late {
	if tag == "true" || tag == "lazy" {
		return Late{Form: TextForm, Lazy: tag == "lazy"}
	}
	form, list := strings.CutSuffix(tag, ",list")
	return Late{Form: form, List: list}
}

// Placeholder returns what stands for a late value that is not known. It is the same for the same form and seed.
func Placeholder(form, seed string) string {
	return strings.Replace(form, "%s", fmt.Sprintf("%s%010d", PlaceholderMark, crc32.ChecksumIEEE([]byte(seed))), 1)
}
