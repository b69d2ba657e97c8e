# From the bridge.
region: ""
logGroupName: ""
logStreamPrefix: ""
