package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// absent stands for a key or an entry that one side does not have. null is a value.
type absent struct{}

// compareValues returns the fields in which two documents differ: the removed, the changed, then the added.
func compareValues(before, after map[string]any, s secrecy) []Field {
	c := comparer{fields: []Field{}}
	c.maps(valuePath{secrecy: s}, before, after)
	slices.SortStableFunc(c.fields, func(a, b Field) int { return cmp.Compare(b.Change, a.Change) })
	return c.fields
}

type comparer struct{ fields []Field }

func (c *comparer) note(at valuePath, was, is any) {
	f := Field{Path: at.path, Change: Changed, Before: at.show(was), After: at.show(is)}
	switch {
	case was == absent{}:
		f.Change = Added
	case is == absent{}:
		f.Change = Removed
	case f.Before == "" || f.After == "":
		f.Before, f.After = "", ""
	case f.Before == f.After && reflect.TypeOf(was) != reflect.TypeOf(is) && !strings.Contains(f.Before, redact.Hidden):
		f.Before, f.After = encode(was), encode(is)
	}
	c.fields = append(c.fields, f)
}

// as returns a value as a T, for which an absent one is the zero.
func as[T any](value any) (T, bool) {
	typed, ok := value.(T)
	return typed, ok || value == absent{}
}

func (c *comparer) value(at valuePath, was, is any) {
	if reflect.DeepEqual(was, is) {
		return
	}
	found := len(c.fields)
	mapThen, wasMap := as[map[string]any](was)
	mapNow, isMap := as[map[string]any](is)
	listThen, wasList := as[[]any](was)
	listNow, isList := as[[]any](is)
	textThen, wasText := as[string](was)
	textNow, isText := as[string](is)
	switch {
	case wasMap && isMap:
		c.maps(at, mapThen, mapNow)
	case wasList && isList:
		c.lists(at, listThen, listNow)
	case wasText && isText && at.secrecy != secret && (isLong(textThen) || isLong(textNow)):
		if c.texts(at, was, is); len(c.fields) == found {
			c.fields = append(c.fields, Field{Path: at.path, Change: Changed}) // Only in comments, layout or what is hidden.
		}
	case isNested(was) || isNested(is):
		c.value(at, was, absent{})
		c.value(at, absent{}, is)
	}
	if len(c.fields) == found {
		c.note(at, was, is)
	}
}

func (c *comparer) maps(at valuePath, before, after map[string]any) {
	get := func(from map[string]any, key string) any {
		if value, ok := from[key]; ok {
			return value
		}
		return absent{}
	}
	for _, key := range union(before, after) {
		c.value(at.key(key, before, after), get(before, key), get(after, key))
	}
}

func (c *comparer) lists(at valuePath, before, after []any) {
	if slices.ContainsFunc(before, isNested) || slices.ContainsFunc(after, isNested) {
		c.entries(at, before, after)
		return
	}
	shownThen, shownNow := at.showEach(before), at.showEach(after)
	// If all pair up, it is empty or has a new order: the caller shows it whole.
	partners, gone := pairUp(before, after, encode, encode)
	for _, i := range gone {
		c.fields = append(c.fields, Field{Path: at.path + "[]", Change: Removed, Before: shownThen[i]})
	}
	for j, i := range partners {
		if i < 0 {
			c.fields = append(c.fields, Field{Path: at.path + "[]", Change: Added, After: shownNow[j]})
		}
	}
}

// entries compares lists of maps. It pairs them by name or else by content, so that one more does not change all that follow.
func (c *comparer) entries(at valuePath, before, after []any) {
	partners, left := pairUp(before, after, entryKey, entryKey)
	unnamed := slices.DeleteFunc(slices.Clone(left), func(i int) bool { return nameOf(before[i]) != "" })
	last, reordered := -1, false
	for j, is := range after {
		var was any = absent{}
		if i := partners[j]; i >= 0 {
			was, reordered, last = before[i], reordered || i < last, i
		} else if nameOf(is) == "" && len(unnamed) > 0 {
			was, unnamed = before[unnamed[0]], unnamed[1:]
		}
		c.value(at.entry(j, is), was, is)
	}
	for _, i := range left {
		if _, stillLeft := slices.BinarySearch(unnamed, i); stillLeft || nameOf(before[i]) != "" {
			c.value(at.entry(i, before[i]), before[i], absent{})
		}
	}
	if reordered {
		c.fields = append(c.fields, Field{Path: at.path, Change: Changed, After: "in a new order"})
	}
}

func entryKey(entry any) string {
	if name := nameOf(entry); name != "" {
		return name
	}
	return encode(entry)
}

func nameOf(entry any) string {
	fields, _ := entry.(map[string]any)
	name, _ := fields["name"].(string)
	sid, _ := fields["Sid"].(string)
	return cmp.Or(name, sid)
}

// pairUp gives each entry of after the index of its partner, or -1. That is the first entry of before which has the
// same key and no partner yet. left has the indexes of those that get none, in order.
func pairUp[T any, K comparable](before, after []T, keyBefore, keyAfter func(T) K) (partners, left []int) {
	waiting := map[K][]int{}
	for i, entry := range before {
		key := keyBefore(entry)
		waiting[key] = append(waiting[key], i)
	}
	partners = slices.Repeat([]int{-1}, len(after))
	for j, entry := range after {
		if key := keyAfter(entry); len(waiting[key]) > 0 {
			partners[j], waiting[key] = waiting[key][0], waiting[key][1:]
		}
	}
	for _, indexes := range waiting {
		left = append(left, indexes...)
	}
	slices.Sort(left)
	return partners, left
}

// texts compares IAM policies, Helm values and patches as the documents that they are, and other text line by line.
func (c *comparer) texts(at valuePath, was, is any) {
	if then, now := documentIn(was), documentIn(is); then != nil && now != nil {
		c.value(at, then, now)
		return
	}
	// Lines cannot be judged one by one: those of a private key look like nothing.
	lines := func(value any) (all []any) {
		text, _ := value.(string)
		if secretKind.MatchString(text) {
			return []any{redact.Hidden}
		}
		for line := range strings.Lines(redact.Text(text)) {
			if line = strings.TrimRight(line, "\r\n"); line != "" {
				all = append(all, line)
			}
		}
		return all
	}
	c.lists(at, lines(was), lines(is))
}

// documentIn returns the map, or the list of maps, that a text holds. It returns nil if there is none.
func documentIn(value any) (found any) {
	text, ok := value.(string)
	if !ok {
		return value
	}
	var documents []any
	if yamldoc.Each([]byte(text), func(document any, _ int) { documents = append(documents, document) }) != nil {
		return nil
	}
	if found = documents; len(documents) == 1 {
		found = documents[0]
	}
	if list, isList := found.([]any); isList && !slices.ContainsFunc(list, isNested) || !isNested(found) {
		return nil
	}
	return found
}

func isLong(text string) bool {
	return strings.HasPrefix(text, `{"`) || strings.HasPrefix(text, `[{`) || strings.Contains(text, "\n")
}

func isNested(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) > 0
	case []any:
		return len(value) > 0
	}
	return false
}

func encode(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value) // YAML has .inf, and JSON has not.
	}
	return strings.TrimSpace(encoded.String())
}
