package rules

import "github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"

var refusedValues = unreadAt(model.CheckValues)
