// Package bridgetest runs a Pulumi program under Pulumi's mocks, with stand-in answers for AWS and pulumi-eks.
//
// It needs no engine, credentials or network, and suits unit tests of programs that use the components. Plain
// mocks do not: pulumi-eks returns references to resources that only its plugin registers. The answers are well
// formed, but nothing checks the inputs as a provider would; for that, use the sandbox.
package bridgetest
