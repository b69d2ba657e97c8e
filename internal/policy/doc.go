// Package policy holds the rules that a stack is held to, each written once.
//
// A [Judge] applies them with one stack's severities and exceptions. The check command gives it planned resources,
// Git and chart sources and images; [Pack] gives it the resources that the Pulumi engine is about to change.
package policy
