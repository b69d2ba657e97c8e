// Package configvalue reads values as Pulumi's config hands them over, where a boolean, a list or a map may be text.
package configvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// Decode is json.Unmarshal that keeps the digits of numbers, which may be meant as text.
func Decode(data []byte, into any) error {
	if !json.Valid(data) {
		return errors.New("not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Parsed returns the map or list that value holds as JSON text, or else value.
func Parsed(value any) any {
	var inner any
	text, _ := value.(string)
	if text = strings.TrimSpace(text); !LooksLikeJSON(text) || Decode([]byte(text), &inner) != nil {
		return value
	}
	return inner
}

// LooksLikeJSON reports whether text starts as a map or a list does.
func LooksLikeJSON(text string) bool {
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// Bool reads the words that a setting takes for a boolean, in any case.
func Bool(word string) (value, ok bool) {
	switch strings.ToLower(word) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}
