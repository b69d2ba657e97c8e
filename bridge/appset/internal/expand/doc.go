// Package expand evaluates the strings of an ApplicationSet in either of Argo CD's template syntaxes. It tells
// which parameters each one read, and it stops a template that runs away.
package expand
