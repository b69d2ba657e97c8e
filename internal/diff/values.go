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
	c.maps(place{secrecy: s}, before, after)
	slices.SortStableFunc(c.fields, func(a, b Field) int { return cmp.Compare(b.Change, a.Change) })
	return c.fields
}

type comparer struct{ fields []Field }

func (c *comparer) note(at place, was, is any) {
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

func (c *comparer) value(at place, was, is any) {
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

func (c *comparer) maps(at place, before, after map[string]any) {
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

func (c *comparer) lists(at place, before, after []any) {
	if slices.ContainsFunc(before, isNested) || slices.ContainsFunc(after, isNested) {
		c.entries(at, before, after)
		return
	}
	shownThen, shownNow := at.showEach(before), at.showEach(after)
	gone, came := unmatched(before, after), unmatched(after, before)
	if len(gone)+len(came) == 0 {
		return // It is empty, or has a new order: the caller shows it whole.
	}
	for _, i := range gone {
		c.fields = append(c.fields, Field{Path: at.path + "[]", Change: Removed, Before: shownThen[i]})
	}
	for _, i := range came {
		c.fields = append(c.fields, Field{Path: at.path + "[]", Change: Added, After: shownNow[i]})
	}
}

// entries compares lists of maps. It pairs them by name or else by content, so that one more does not change all that follow.
func (c *comparer) entries(at place, before, after []any) {
	keysThen, keysNow := entryKeys(before), entryKeys(after)
	waiting := map[any][]int{}
	for i, key := range keysThen {
		waiting[key] = append(waiting[key], i)
	}
	unnamed := slices.DeleteFunc(unmatched(keysThen, keysNow), func(i int) bool { return nameOf(before[i]) != "" })
	paired, last, reordered := make([]bool, len(before)), -1, false
	for j, is := range after {
		var was any = absent{}
		if same := waiting[keysNow[j]]; len(same) > 0 {
			was, paired[same[0]], waiting[keysNow[j]] = before[same[0]], true, same[1:]
			reordered, last = reordered || same[0] < last, same[0]
		} else if nameOf(is) == "" && len(unnamed) > 0 {
			was, paired[unnamed[0]], unnamed = before[unnamed[0]], true, unnamed[1:]
		}
		c.value(at.entry(j, is), was, is)
	}
	for i, was := range before {
		if !paired[i] {
			c.value(at.entry(i, was), was, absent{})
		}
	}
	if reordered {
		c.fields = append(c.fields, Field{Path: at.path, Change: Changed, After: "in a new order"})
	}
}

func entryKeys(list []any) []any {
	keys := make([]any, len(list))
	for i, entry := range list {
		if keys[i] = nameOf(entry); keys[i] == "" {
			keys[i] = encode(entry)
		}
	}
	return keys
}

func nameOf(entry any) string {
	fields, _ := entry.(map[string]any)
	name, _ := cmp.Or(textOrNil(fields["name"]), textOrNil(fields["Sid"])).(string)
	return name
}

func textOrNil(value any) any {
	if text, _ := value.(string); text != "" {
		return text
	}
	return nil
}

// unmatched returns the indexes of the scalars in list that others does not have as often.
func unmatched(list, others []any) (indexes []int) {
	left := map[string]int{}
	for _, other := range others {
		left[encode(other)]++
	}
	for i, entry := range list {
		key := encode(entry)
		if left[key]--; left[key] < 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// texts compares IAM policies, Helm values and patches as the documents that they are, and other text line by line.
func (c *comparer) texts(at place, was, is any) {
	if then, now := documentIn(was), documentIn(is); then != nil && now != nil {
		c.value(at, then, now)
		return
	}
	// Lines cannot be judged one by one: those of a private key look like nothing.
	lines := func(value any) (all []any) {
		text, _ := value.(string)
		if hasSecretObject(text) {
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
