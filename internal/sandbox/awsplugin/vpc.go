package awsplugin

import (
	"context"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

const vpcType, dnsHostnames = "aws:ec2/vpc:Vpc", "enableDnsHostnames"

// createVPC spares the ten seconds that the provider sleeps after it turns on a VPC's DNS host names, before it first
// looks at them. It makes the VPC without them, has the provider turn them on, and stops it once a read shows them.
func (p *provider) createVPC(ctx context.Context, r *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	without := proto.CloneOf(r)
	without.Properties.Fields[dnsHostnames] = structpb.NewBoolValue(false)
	created, err := p.Create(ctx, proto.CloneOf(without))
	if err != nil {
		return nil, err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	updated := make(chan error, 1)
	update := proto.CloneOf(&pulumirpc.UpdateRequest{Id: created.Id, Urn: r.Urn, Name: r.Name, Olds: created.Properties, OldInputs: without.Properties, News: r.Properties})
	go func() {
		_, err := p.Update(ctx, update)
		updated <- err
	}()
	for on := false; !on; {
		select {
		case err := <-updated:
			if err != nil {
				return nil, partialState(vpcType, created.Id, created.Properties, err)
			}
			on = true
		case <-time.After(100 * time.Millisecond):
			// After a failed read, the update still ends this.
			read, _ := p.Read(ctx, proto.CloneOf(&pulumirpc.ReadRequest{Id: created.Id, Urn: r.Urn, Name: r.Name, Properties: created.Properties, Inputs: without.Properties}))
			on = read.GetProperties().GetFields()[dnsHostnames].GetBoolValue()
		}
	}
	created.Properties.Fields[dnsHostnames] = structpb.NewBoolValue(true)
	return created, nil
}
