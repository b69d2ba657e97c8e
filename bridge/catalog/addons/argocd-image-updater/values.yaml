authScripts:
  enabled: true
  scripts:
    # For an image in ECR, an ImageUpdater sets pullSecret: ext:/scripts/ecr.sh
    ecr.sh: |
      #!/bin/sh
      set -eu
      # The AWS CLI writes under HOME, and only /tmp is writable.
      export HOME=/tmp
      umask 077
      # This runs at each look for a new tag, and a token lasts 12 hours.
      if [ -z "$(find /tmp/ecr-token -mmin -60 2>/dev/null)" ]; then
        fresh=$(mktemp)
        aws ecr get-login-password >"$fresh" || { rm "$fresh"; exit 1; }
        mv "$fresh" /tmp/ecr-token
      fi
      echo "AWS:$(cat /tmp/ecr-token)"
nodeSelector:
  kubernetes.io/os: linux
