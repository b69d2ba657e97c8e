# Argo CD's health check for the operator's Stacks. Move this file if the operator's cluster has another name.
configs:
  cm:
    resource.customizations.health.pulumi.com_Stack: |
      local status = obj.status or {}
      -- The operator's first report on a new Stack has the generation 0, and may be its last.
      local seen = status.observedGeneration == 0 and 1 or status.observedGeneration
      -- Until the operator has seen an edit, the conditions are those of the spec before it.
      if seen == obj.metadata.generation then
        local holds = {}
        for _, condition in ipairs(status.conditions or {}) do
          if condition.status == "True" then
            holds[condition.type] = condition.message or ""
          end
        end
        if holds.Stalled then
          return {status = "Degraded", message = holds.Stalled}
        elseif holds.Reconciling then
          return {status = "Progressing", message = holds.Reconciling}
        elseif holds.Ready then
          return {status = "Healthy", message = holds.Ready}
        end
      end
      return {status = "Progressing", message = "The operator has not run this version of the Stack yet"}
