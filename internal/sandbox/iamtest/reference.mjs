// Reads documents from standard input, and writes where they disagree with AWS's service reference.
import { validateIdentityPolicy, validateResourcePolicy, validateTrustPolicy } from '@cloud-copilot/iam-policy'

const grammars = { identity: validateIdentityPolicy, trust: validateTrustPolicy, resource: validateResourcePolicy }

// These global keys are in a request only where the reference lists them for its action or resource.
const listedGlobals = /^aws:(RequestTag\/|ResourceTag\/|TagKeys$)/i

// The grammar's check takes any word for an operator.
const operators =
  /^(Null|(ForAllValues:|ForAnyValue:)?((String|Arn)(Not)?(Equals|Like)|String(Not)?EqualsIgnoreCase|(Numeric|Date)((Not)?Equals|(Less|Greater)Than(Equals)?)|Bool|BinaryEquals|(Not)?IpAddress)(IfExists)?)$/

const actsOn = (action, resource) => resource === '*' || action.types.some((type) => fits(resource, type))

// A listed key may end in a tag's name, which the reference spells in several ways.
const stem = (key) => key.toLowerCase().replace(/\/.*/, '/')

function gives(action, resource, key) {
  const keys = [...action.keys, ...action.types.filter((type) => fits(resource, type)).flatMap((type) => type.keys)]
  return keys.some((listed) => stem(listed) === stem(key))
}

// The claims of an OIDC provider's tokens are keys under its own name, which no reference can list.
function isClaim(statement, key) {
  return list(statement.Principal?.Federated).some((arn) => ['sub', 'aud'].some((claim) => key === `${arn.split(':oidc-provider/')[1]}:${claim}`))
}

async function* statementFaults(statement) {
  if (statement.NotAction || statement.NotResource) {
    yield 'NotAction and NotResource are not checked'
    return
  }
  // A trust policy names no resource.
  const resources = list(statement.Resource ?? '*')
  const named = new Map()
  for (const pattern of list(statement.Action)) {
    const actions = await expand(pattern)
    if (actions.length === 0) {
      yield `there is no action ${pattern}`
    } else if (!actions.some((action) => resources.some((resource) => actsOn(action, resource)))) {
      yield `${pattern} acts on none of ${resources.join(', ')}`
    } else {
      named.set(pattern, actions)
    }
  }
  const all = [...named.values()].flat()
  for (const resource of resources) {
    if (all.length > 0 && !all.some((action) => actsOn(action, resource))) yield `no action acts on ${resource}`
  }

  for (const [operator, tests] of Object.entries(statement.Condition ?? {})) {
    if (!operators.test(operator)) yield `there is no operator ${operator}`
    for (const key of Object.keys(tests).filter((key) => !isClaim(statement, key))) {
      const details = await reference.findConditionKey(key)
      if (!details) {
        yield `there is no condition key ${key}`
        continue
      }
      if (details.type.startsWith('ArrayOf') && !/^(Null$|ForAllValues:|ForAnyValue:)/.test(operator)) {
        yield `${key} has several values, so ${operator} needs ForAllValues or ForAnyValue`
      }
      if (/^aws:/i.test(key) && !listedGlobals.test(key)) continue
      // These hold where the key is absent, so they keep no action from being allowed.
      if (/^ForAllValues:|IfExists$/.test(operator) && all.some((action) => resources.some((resource) => gives(action, resource, key)))) continue
      for (const [pattern, actions] of named) {
        for (const resource of resources) {
          const acting = actions.filter((action) => actsOn(action, resource))
          if (acting.length > 0 && !acting.some((action) => gives(action, resource, key))) yield `${pattern} on ${resource} does not give ${key}`
        }
      }
    }
  }
}

const faults = []
for (const { Name, Kind, Text } of await json(process.stdin)) {
  const policy = JSON.parse(Text)
  const errors = grammars[Kind](policy)
  faults.push(...errors.map((error) => `${Name}: ${error.path}: ${error.message}`))
  for (const statement of errors.length === 0 ? list(policy.Statement) : []) {
    for await (const fault of statementFaults(statement)) faults.push(`${Name}: ${fault}`)
  }
}
console.log(JSON.stringify(faults))
