package diff

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// unitsByIdentity returns a cluster's units by what stays the same from one side to the other.
func unitsByIdentity(c *model.Cluster) map[identity]*model.Unit {
	all := map[identity]*model.Unit{}
	for _, u := range c.AllUnits() {
		id := identityOf(u)
		// Argo CD may watch several namespaces. A name that is repeated in one is for check to report.
		for all[id] != nil {
			id.name = u.OwnNamespace + "/" + id.name
		}
		all[id] = u
	}
	return all
}

func identityOf(u *model.Unit) identity {
	if u.Kind == model.Kustomization || u.Kind == model.HelmRelease {
		return identity{u.Kind, strings.TrimPrefix(u.OwnNamespace+"/"+u.Name, "/")}
	}
	return identity{u.Kind, u.Name}
}

// mayHideUnit reports whether a unit of the other side may be missing from this one only because less was read of what deploys it.
func (s *side) mayHideUnit(u *model.Unit) bool {
	for parent := u.Parent; parent != nil && parent.Owner != nil; parent = parent.Parent {
		if own := s.units[parent.Owner.Stack][identityOf(parent)]; own != nil {
			return hasMoreUnread(own, parent)
		}
	}
	return false
}

// hasMoreUnread reports whether something was not read of one form of a unit that may have been read of another.
func hasMoreUnread(u, than *model.Unit) bool {
	known := than.Losses()
	return !u.Rendered() && than.Rendered() || slices.ContainsFunc(u.Losses(), func(loss model.Unread) bool {
		return !slices.ContainsFunc(known, func(other model.Unread) bool { return other.File == loss.File && other.Reason == loss.Reason })
	})
}

// units returns those of a cluster that differ.
func (c *comparison) units(stack string) []Item {
	before, after := c.then.units[stack], c.now.units[stack]
	// A unit's own object is compared under its own name, and not again among those of the unit that deploys it.
	ownObjects := map[identity]bool{}
	for id, u := range after {
		if was := before[id]; was != nil && !bytes.Equal(was.Manifest, u.Manifest) {
			ownObjects[identity{u.Kind, u.OwnNamespace + "/" + u.Name}] = true
		}
	}
	var changed []changedUnit
	note := func(id identity, item Item) {
		item.Kind, item.Name = id.kind, id.name
		changed = append(changed, changedUnit{Item: item, before: before[id], after: after[id]})
	}
	for id, was := range before {
		if after[id] == nil && c.now.mayHideUnit(was) {
			note(id, Item{Change: Changed, Note: "it is not known whether it stays, since what deploys it was not read whole"})
		} else if after[id] == nil {
			note(id, Item{Change: Removed, Objects: listObjects(was, Removed)})
		}
	}
	for id, is := range after {
		if was := before[id]; was == nil && c.then.mayHideUnit(is) {
			note(id, Item{Change: Added, Fields: describeUnit(is), Note: "it may not be new, since what deploys it was not read whole at the revision"})
		} else if was == nil {
			note(id, Item{Change: Added, Fields: describeUnit(is), Objects: listObjects(is, Added), Note: whyUnread(is)})
		} else if item := c.unit(was, is, ownObjects); len(item.Fields)+len(item.Objects) > 0 {
			note(id, item)
		}
	}
	slices.SortFunc(changed, func(a, b changedUnit) int { return compareItems(a.Item, b.Item) })
	c.objects.markMoves(changed)
	items := []Item{}
	for _, u := range changed {
		if u.after != nil {
			secrets := c.now.secretsOf(u.after)
			for _, was := range append(u.formerOwners, u.before) {
				if was != nil {
					secrets = append(secrets, c.then.secretsOf(was)...)
				}
			}
			redactSecrets(&u.Item, secrets)
		}
		items = append(items, u.Item)
	}
	return items
}

// A changedUnit is an Item with the two forms of its unit, of which one may be nil.
type changedUnit struct {
	Item
	before, after *model.Unit
	// formerOwners are the units that had some of its objects before.
	formerOwners []*model.Unit
}

func (c *comparison) unit(before, after *model.Unit, ownObjects map[identity]bool) Item {
	item := Item{Change: Changed}
	if !bytes.Equal(before.Manifest, after.Manifest) {
		item.Fields = compareValues(decode(before.Manifest), decode(after.Manifest), plain)
	}
	item.Objects = c.objects.compare(before, after, ownObjects)
	if whyThen, whyNow := whyUnread(before), whyUnread(after); whyThen != "" || whyNow != "" {
		item.Fields = append(item.Fields, c.files(before, after)...)
		item.Note = cmp.Or(whyNow, "at the revision, "+whyThen)
		differs := before.Inputs != after.Inputs || hasMoreUnread(before, after) || hasMoreUnread(after, before)
		if differs && len(item.Fields)+len(item.Objects) == 0 {
			item.Fields = []Field{{Path: "what it is rendered from", Change: Changed}}
		}
	}
	return item
}

// whyUnread returns "" for a unit of which all objects are known.
func whyUnread(u *model.Unit) string {
	losses := u.Losses()
	has := func(cause model.Cause) bool {
		return slices.ContainsFunc(losses, func(loss model.Unread) bool { return loss.Cause == cause })
	}
	switch {
	case u.Broken || has(model.Fails):
		return "it fails to render, so not all of its objects are compared"
	case u.Rendered():
		return ""
	case has(model.NotFetched):
		return "not all of its objects are compared without --fetch"
	}
	return "not all of its objects can be rendered offline"
}

// describeUnit says what a new unit deploys, and where.
func describeUnit(u *model.Unit) (fields []Field) {
	add := func(path, value string) {
		fields = append(fields, Field{Path: path, Change: Added, After: value})
	}
	for _, s := range u.Sources {
		if s.Chart != "" {
			add("chart", s.Chart+" "+cmp.Or(s.Revision, "*")+", from "+s.RepoURL)
		} else if s.Path != "" {
			add("folder", s.Path+" at "+cmp.Or(s.Revision, "HEAD")+", from "+s.RepoURL)
		}
	}
	if u.Namespace != "" {
		add("namespace", u.Namespace)
	}
	return fields
}

// decode keeps each number as it is written, since a float would round a long one.
func decode(encoded []byte) (object map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&object) // It was encoded from an object.
	return object
}
