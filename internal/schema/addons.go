package schema

import (
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

func addonsShape() shape {
	// A team's own add-ons are among them.
	section := shape{kind: kindSection, name: "AddonsSpec", others: new(one(kindEither, one(kindBoolean), one(kindFree)))}
	for _, addon := range catalog.Builtin().Addons() {
		name := "Addon"
		for word := range strings.SplitSeq(addon.Name, "-") {
			name += capital(word)
		}
		k := key{key: addon.Name, doc: sentence(addon.Summary), shape: one(kindBoolean)}
		if len(addon.Options) > 0 {
			k.shape = one(kindEither, k.shape, optionsShape(name, addon.Options))
		}
		section.keys = append(section.keys, k)
	}
	return section
}

func optionsShape(name string, options []catalog.Option) shape {
	section := shape{kind: kindSection, name: name}
	for _, option := range options {
		k := key{key: option.Name, doc: sentence(option.Summary), fallback: option.Default, late: option.Late(), shape: one(kindText)}
		switch option.Type {
		case kindInteger, kindBoolean:
			k.kind = option.Type
		case kindSection:
			k.shape = optionsShape(name+capital(option.Name), option.Fields)
		}
		if k.choices = option.Choices; option.List {
			k.shape = one(kindList, k.shape)
		}
		if option.Required {
			k.doc += " Required."
		}
		section.keys = append(section.keys, k)
	}
	return section
}

func sentence(summary string) string { return strings.TrimSuffix(summary, ".") + "." }
