# Argo CD's health check for the operator's Stacks. Move this file if the operator's cluster has another name.
configs:
  cm:
    resource.customizations.health.pulumi.com_Stack: |
      local status = obj.status or {}
      -- Until the operator has seen an edit, the conditions are those of the spec before it.
      if status.observedGeneration == obj.metadata.generation then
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
