// Package iamtest holds IAM documents against AWS's service reference, and evaluates a deployer's policy on the calls
// that the emulator got.
//
// The reference and the evaluation are Cloud Copilot's npm packages iam-data and iam-simulate, run as a program of their
// own. The permissions that a call takes are worked out here. Nothing in it asks AWS.
package iamtest
