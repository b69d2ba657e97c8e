package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func unrenderedCharts(p *pass, fleet *model.Fleet) {
	unreadAt(model.RenderChart)(p, fleet)
	lacking := map[string]bool{}
	for about, gaps := range fleet.AllGaps {
		if slices.ContainsFunc(gaps.Unread, func(unread model.Unread) bool { return isUnfetchedChart(about, unread) }) {
			main := about.Unit.Main()
			if main.Chart == "" {
				lacking["those that "+cmp.Or(main.Path, about.Unit.Name)+" needs"] = true
			}
			for _, s := range about.Unit.Sources {
				if s.Chart != "" {
					lacking[strings.TrimSpace(s.Chart+" "+s.Revision)] = true
				}
			}
		}
	}
	if len(lacking) == 0 {
		return
	}
	const named = 12
	names := slices.Sorted(maps.Keys(lacking))
	list := strings.Join(names[:min(named, len(names))], ", ")
	if len(names) > named {
		list += fmt.Sprintf(" and %d more", len(names)-named)
	}
	p.report(model.Scope{}, finding.NotChecked, origin.Place{}, "the objects of charts that are not at hand: %s; run with --fetch, or give --charts", list)
}

// isUnfetchedChart reports whether a gap is one of those that together make one finding.
func isUnfetchedChart(about model.Scope, unread model.Unread) bool {
	return unread.Cause == model.NotFetched && unread.Step == model.RenderChart && about.Unit != nil
}
