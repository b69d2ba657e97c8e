package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unique"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// objectChanges remembers the fields in which two objects differ, since most clusters get the same ones.
type objectChanges struct{ byPair memo.Cache }

var noObject = unique.Make("{}")

// fields returns those in which an object of a unit differs from an earlier form. Its callers share them.
func (o *objectChanges) fields(before unique.Handle[string], u *model.Unit, object model.Object) []Field {
	type pair struct {
		before, after unique.Handle[string]
		secrecy
	}
	after, s := object.JSON, plain
	if u.Owner != nil && slices.ContainsFunc(u.Owner.Units, func(release *model.Unit) bool { return readsValues(release, object) }) {
		s = helmValues
	}
	return memo.Get(&o.byPair, pair{before, after, s}, func() []Field {
		was, is := decode([]byte(before.Value())), decode([]byte(after.Value()))
		if before == noObject {
			// The heading has these.
			metadata, _ := is["metadata"].(map[string]any)
			was = map[string]any{"apiVersion": is["apiVersion"], "kind": is["kind"], "metadata": map[string]any{}}
			delete(metadata, "name")
			delete(metadata, "namespace")
		}
		if s == plain {
			return compareValues(was, is, plain)
		}
		data := compareValues(map[string]any{"data": cutData(was)}, map[string]any{"data": cutData(is)}, s)
		return append(data, compareValues(was, is, plain)...)
	})
}

// cutData takes its data out of a ConfigMap.
func cutData(configMap map[string]any) map[string]any {
	data, _ := configMap["data"].(map[string]any)
	delete(configMap, "data")
	return data
}

// compare returns the objects that differ between two forms of a unit, less the changed ones in skip. Where less was read
// of one, what only the other has may be in both, and is left out.
func (o *objectChanges) compare(before, after *model.Unit, skip map[identity]bool) (items []Item) {
	if slices.EqualFunc(before.Objects, after.Objects, func(a, b model.Object) bool { return a.JSON == b.JSON }) {
		return nil
	}
	gone, came := before.Objects, after.Objects
	for _, key := range []func(*model.Unit, model.Object) objectKey{asWritten, asApplied} {
		partners, left := pairUp(gone, came, func(was model.Object) objectKey { return key(before, was) }, func(is model.Object) objectKey { return key(after, is) })
		var stillGone, stillCame []model.Object
		for j, is := range came {
			if i := partners[j]; i < 0 {
				stillCame = append(stillCame, is)
			} else if gone[i].JSON != is.JSON && !skip[identity{is.Kind, cmp.Or(is.Namespace, after.Namespace) + "/" + is.Name}] {
				items = append(items, itemOf(is, Changed, o.fields(gone[i].JSON, after, is)))
			}
		}
		for _, i := range left {
			stillGone = append(stillGone, gone[i])
		}
		gone, came = stillGone, stillCame
	}
	if !hasMoreUnread(after, before) {
		for _, object := range gone {
			items = append(items, itemOf(object, Removed, nil))
		}
	}
	if !hasMoreUnread(before, after) {
		for _, object := range came {
			var fields []Field
			if object.Kind != "CustomResourceDefinition" { // Its schema would bury all else.
				fields = o.fields(noObject, after, object)
			}
			items = append(items, itemOf(object, Added, fields))
		}
	}
	return sortItems(items)
}

type objectKey struct{ group, kind, namespace, name string }

func asWritten(_ *model.Unit, o model.Object) objectKey {
	return objectKey{o.Group(), o.Kind, o.Namespace, o.Name}
}

// Kustomize ends the name of what it generates with a hash of the content.
var contentHash = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

// asApplied takes for one the objects that only gained the namespace that they had anyway, or a new hash.
func asApplied(u *model.Unit, o model.Object) objectKey {
	key := objectKey{o.Group(), o.Kind, cmp.Or(o.Namespace, u.Namespace), o.Name}
	if o.Kind == "ConfigMap" || o.Kind == "Secret" {
		key.name = contentHash.ReplaceAllString(o.Name, "")
	}
	return key
}

func itemOf(o model.Object, change Change, fields []Field) Item {
	return Item{Kind: o.Kind, Name: strings.TrimPrefix(o.Namespace+"/"+cmp.Or(o.Name, "(generated name)"), "/"), Change: change, Fields: fields, object: o}
}

// markMoves marks the objects that one of some units loses and another gains. A unit that is only renamed would
// otherwise hide all that changes with it.
func (o *objectChanges) markMoves(units []changedUnit) {
	type key struct {
		cluster string
		objectKey
	}
	type loss struct {
		from   *changedUnit
		object *Item
	}
	lost := map[key]loss{}
	for i := range units {
		for j, item := range units[i].Objects {
			if item.Change == Removed {
				lost[key{stackOf(units[i].before.Target), asApplied(units[i].before, item.object)}] = loss{&units[i], &units[i].Objects[j]}
			}
		}
	}
	for i := range units {
		for j := range units[i].Objects {
			to, item := &units[i], &units[i].Objects[j]
			if item.Change != Added {
				continue
			}
			if l, moved := lost[key{stackOf(to.after.Target), asApplied(to.after, item.object)}]; moved {
				l.object.MovedTo, item.MovedFrom = to.Kind+" "+to.Name, l.from.Kind+" "+l.from.Name
				if item.Fields = o.fields(l.object.object.JSON, to.after, item.object); !slices.Contains(to.formerOwners, l.from.before) {
					to.formerOwners = append(to.formerOwners, l.from.before)
				}
			}
		}
	}
}

// listObjects names those of a unit that comes or goes.
func listObjects(u *model.Unit, change Change) (items []Item) {
	for _, object := range u.Objects {
		items = append(items, itemOf(object, change, nil))
	}
	return sortItems(items)
}
