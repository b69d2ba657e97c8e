// Package graph shows a fleet's hubs, clusters and add-ons: as data, as Mermaid, and as one HTML page.
package graph
