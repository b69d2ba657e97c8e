package model

import (
	"strings"

	"github.com/gobwas/glob"
)

// Glob compiles one of Argo CD's patterns, in which {a,b} is a choice and * stops only at separators. A bad one matches nothing.
func Glob(pattern string, separators ...rune) func(string) bool {
	if !strings.ContainsAny(pattern, `*?[]{}\`) {
		return func(text string) bool { return text == pattern }
	}
	compiled, err := glob.Compile(pattern, separators...)
	return func(text string) (matches bool) {
		defer func() { _ = recover() }() // The library panics on some patterns that it has compiled.
		return err == nil && compiled.Match(text)
	}
}
