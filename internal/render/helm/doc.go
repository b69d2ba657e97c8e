// Package helm renders charts in process, as helm template does, for a repository that is not trusted.
//
// Helm's library loads a chart, and works out its values and dependencies. Package templates runs it. Where a chart is not
// at hand, its service accounts and images are guessed from the names that charts agree on.
package helm
