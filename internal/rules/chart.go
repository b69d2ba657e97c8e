package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

func unrenderedCharts(p *pass, fleet *model.Fleet) {
	unreadAt(model.RenderChart)(p, fleet)
	charts, folders := map[string]bool{}, map[string]bool{}
	for about, gaps := range fleet.AllGaps {
		if !slices.ContainsFunc(gaps.Unread, func(unread model.Unread) bool { return isUnfetchedChart(about, unread) }) {
			continue
		}
		if main := about.Unit.Main(); main.Chart == "" {
			folders[cmp.Or(main.Path, about.Unit.Name)] = true
		}
		for _, s := range about.Unit.Sources {
			if s.Chart != "" {
				charts[strings.TrimSpace(s.Chart+" "+s.Revision)] = true
			}
		}
	}
	const named = 10
	var lacking []string
	if len(charts) > 0 {
		lacking = append(lacking, spelling.FirstFew(slices.Sorted(maps.Keys(charts)), named))
	}
	if len(folders) > 0 {
		lacking = append(lacking, "the dependencies of "+spelling.FirstFew(slices.Sorted(maps.Keys(folders)), named))
	}
	if lacking != nil {
		p.report(model.Scope{}, finding.NotChecked, origin.Place{}, "charts that are not at hand: %s; run with --fetch, or give --charts", strings.Join(lacking, "; "))
	}
}

// isUnfetchedChart reports whether a gap is one of those that together make one finding.
func isUnfetchedChart(about model.Scope, unread model.Unread) bool {
	return unread.Cause == model.NotFetched && unread.Step == model.RenderChart && about.Unit != nil
}
