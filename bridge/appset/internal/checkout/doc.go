// Package checkout reads a working tree as Argo CD's repository server reads its own, and never leaves it.
package checkout
