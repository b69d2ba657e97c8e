# What the store pulumi-esc serves on clusters of the environment dev. Keep real values out of this file:
#   pulumi env init shop/dev --file secrets/esc/shop/dev.yaml
#   pulumi env set shop/dev sample.apiKey VALUE --secret
values:
  sample:
    apiKey: unset
