secrets-store-csi-driver:
  # The add-on secrets-store-csi-driver installs it.
  install: false
