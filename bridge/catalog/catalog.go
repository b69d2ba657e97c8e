package catalog

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

//go:embed addons
var builtinFiles embed.FS

// A Catalog is a set of add-ons. It never changes, and the zero Catalog is empty.
type Catalog struct {
	addons map[string]Addon
}

var builtin = sync.OnceValue(func() *Catalog {
	folders, err := fs.Sub(builtinFiles, "addons")
	if err != nil {
		panic(err)
	}
	c, err := new(Catalog).With(folders)
	if err != nil {
		panic(err) // The files are compiled in, and every test loads them.
	}
	return c
})

// Builtin returns the catalog that ships with the bridge.
func Builtin() *Catalog { return builtin() }

// With returns a catalog that also has an add-on for each folder at the top of folders. One with the name of an
// existing add-on takes its place.
func (c *Catalog) With(folders fs.FS) (*Catalog, error) {
	entries, err := fs.ReadDir(folders, ".")
	if err != nil {
		return nil, fmt.Errorf("reading add-ons: %w", err)
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		isFolder := entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			// One that leads nowhere is kept, so that loading it says why.
			info, err := fs.Stat(folders, entry.Name())
			isFolder = err != nil || info.IsDir()
		}
		return !isFolder || strings.HasPrefix(entry.Name(), ".")
	})
	if len(entries) == 0 {
		return nil, errors.New("found no add-on: give the folder that holds <name>/addon.yaml")
	}
	extended := &Catalog{addons: map[string]Addon{}}
	maps.Copy(extended.addons, c.addons)
	var errs []error
	for _, entry := range entries {
		addon, err := loadAddon(folders, entry.Name())
		if err != nil {
			errs = append(errs, inAddon(entry.Name(), err)...)
		}
		extended.addons[entry.Name()] = addon
	}
	if len(errs) == 0 {
		errs = extended.checkReferences()
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return extended, nil
}

// inAddon names the add-on in each of its problems, since each gets a line.
func inAddon(name string, err error) (errs []error) {
	problems, several := err.(bridge.Problems) //nolint:errorlint // A wrapped list has its file's name before it, which must stay.
	for _, problem := range problems {
		errs = append(errs, fmt.Errorf("add-on %s: %w", name, bridge.Problems{problem}))
	}
	if !several {
		errs = append(errs, fmt.Errorf("add-on %s: %w", name, err))
	}
	return errs
}

// Addons returns every add-on, in order of name.
func (c *Catalog) Addons() []Addon {
	addons := make([]Addon, 0, len(c.addons))
	for _, name := range c.names() {
		addons = append(addons, c.addons[name])
	}
	return addons
}

// Lookup returns the add-on of that name.
func (c *Catalog) Lookup(name string) (Addon, bool) {
	addon, ok := c.addons[name]
	return addon, ok
}

// Examples returns settings that turn on as many add-ons as can be on together, with the example of each required
// option, for a cluster in partition. Of two that exclude each other, the one with a role wins, or else the first.
func (c *Catalog) Examples(partition string) Settings {
	settings := Settings{}
	for _, withRole := range []bool{true, false} {
		for _, addon := range c.Addons() {
			clashes := func(other string) bool { return settings[other].Enabled() && c.exclusive(addon.Name, other) }
			if addon.HasRole() == withRole && !slices.ContainsFunc(c.names(), clashes) {
				settings[addon.Name] = addon.Example(partition)
			}
		}
	}
	return settings
}

// Example returns the least setting that turns the add-on on, for a cluster in partition.
func (a Addon) Example(partition string) Setting {
	options := Options{}
	for _, option := range a.Options {
		if option.Required {
			// An example is JSON already, and stays so.
			options[option.Name], _ = decode([]byte(strings.ReplaceAll(show(option.Example), "arn:aws:", "arn:"+partition+":")))
		}
	}
	if len(options) == 0 {
		return On()
	}
	return With(options)
}

func (c *Catalog) names() []string { return slices.Sorted(maps.Keys(c.addons)) }

func (c *Catalog) exclusive(a, b string) bool {
	return slices.Contains(c.addons[a].Excludes, b) || slices.Contains(c.addons[b].Excludes, a)
}
