package awsplugin

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
)

// version is that of the pulumi-aws which wraps the same Terraform provider.
const version = "6.83.4"

type provider struct {
	pulumirpc.UnimplementedResourceProviderServer
	// engine is the engine's address.
	engine string
	lease  atomic.Pointer[lease]
	// deleteFirst holds a bool for each URN. Only Check sees whether a name is the program's or generated.
	deleteFirst sync.Map
}

type client = pulumirpc.ResourceProviderClient

func (p *provider) bridge() (client, error) {
	if l := p.lease.Load(); l != nil {
		return l.bridge, nil
	}
	return nil, errors.New("the aws plugin has not been configured")
}

// forward makes a call about one resource. urn and token point into request.
func forward[Request, Response any](
	ctx context.Context, p *provider, method func(client, context.Context, *Request, ...grpc.CallOption) (*Response, error),
	request *Request, urn, token *string,
) (*Response, error) {
	bridge, err := p.bridge()
	if err != nil {
		return nil, err
	}
	original := *urn
	defer func() { *urn = original }()
	return tryTokens(typeOf(original), func(bridgeToken string) (*Response, error) {
		*urn, *token = withType(original, bridgeToken), bridgeToken
		return method(bridge, ctx, request)
	})
}

func (*provider) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: version}, nil
}

func (*provider) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// CheckConfig leaves the checking to Configure.
func (*provider) CheckConfig(_ context.Context, r *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: r.News}, nil
}

// DiffConfig replaces a provider, and so its resources, when the region changes. Pulumi finds the other changes.
func (*provider) DiffConfig(_ context.Context, r *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	const region = "region"
	if r.Olds.GetFields()[region].GetStringValue() == r.News.GetFields()[region].GetStringValue() {
		return &pulumirpc.DiffResponse{}, nil
	}
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Diffs: []string{region}, Replaces: []string{region}}, nil
}

func (p *provider) Configure(_ context.Context, r *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	delete(r.Args.GetFields(), "version")
	delete(r.Args.GetFields(), "__internal")
	differencesOf[providerType].toBridge(r.Args)
	// The provider's name, ID and untranslated variables are left out: they would keep equal providers from sharing a bridge.
	l, err := acquire(p.engine, &pulumirpc.ConfigureRequest{
		Args: r.Args, AcceptSecrets: r.AcceptSecrets, AcceptResources: r.AcceptResources,
		SendsOldInputs: r.SendsOldInputs, SendsOldInputsToDelete: r.SendsOldInputsToDelete,
	})
	if err != nil {
		return nil, err
	}
	p.lease.Store(l)
	// The engine then sends a resource's ID in its place, which is how pulumi-aws reads one.
	l.configured.AcceptResources = false
	return &l.configured, nil
}

func (p *provider) Invoke(ctx context.Context, r *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	bridge, err := p.bridge()
	if err != nil {
		return nil, err
	}
	ds := differencesOf[r.Tok]
	ds.toBridge(r.Args)
	response, err := tryTokens(r.Tok, func(bridgeToken string) (*pulumirpc.InvokeResponse, error) {
		r.Tok = bridgeToken
		return bridge.Invoke(ctx, r)
	})
	ds.fromBridge(response.GetReturn())
	return response, err
}

func (p *provider) Check(ctx context.Context, r *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	p.deleteFirst.Store(r.Urn, deletesFirst(typeOf(r.Urn), r.News))
	withholdName(r.News)
	ds := differencesOf[typeOf(r.Urn)]
	ds.toBridge(r.Olds, r.News)
	response, err := forward(ctx, p, client.Check, r, &r.Urn, &r.Type)
	ds.fromBridge(response.GetInputs())
	return response, err
}

func (p *provider) Diff(ctx context.Context, r *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	deleteFirst, _ := p.deleteFirst.Load(r.Urn)
	ds := differencesOf[typeOf(r.Urn)]
	ds.toBridge(r.Olds, r.OldInputs, r.News)
	// pulumi-aws drops ignored changes only after the provider has validated them. The bridge hides them from it.
	if ignored := r.IgnoreChanges; len(ignored) > 0 {
		r.IgnoreChanges = nil
		if _, err := forward(ctx, p, client.Diff, r, &r.Urn, &r.Type); err != nil {
			return nil, err
		}
		r.IgnoreChanges = ignored
	}
	response, err := forward(ctx, p, client.Diff, r, &r.Urn, &r.Type)
	if err == nil {
		response.Diffs, response.Replaces = ds.renamed(response.Diffs), ds.renamed(response.Replaces)
		response.DeleteBeforeReplace = deleteFirst == true && len(response.Replaces) > 0
	}
	return response, err
}

func (p *provider) Create(ctx context.Context, r *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	token := typeOf(r.Urn)
	if token == vpcType && !r.Preview && r.Properties.GetFields()[dnsHostnames].GetBoolValue() {
		return p.createVPC(ctx, r)
	}
	differencesOf[token].toBridge(r.Properties)
	create := func() (*pulumirpc.CreateResponse, error) {
		response, err := forward(ctx, p, client.Create, r, &r.Urn, &r.Type)
		differencesOf[token].fromBridge(response.GetProperties())
		return response, err
	}
	response, err := create()
	if id := failedWait.FindStringSubmatch(status.Convert(err).Message()); id != nil && idProperties[token] != "" {
		r.Preview = true
		if planned, planErr := create(); planErr == nil {
			err = partialState(token, id[1], planned.Properties, err)
		}
	}
	return response, err
}

func (p *provider) Read(ctx context.Context, r *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	ds := differencesOf[typeOf(r.Urn)]
	ds.toBridge(r.Properties, r.Inputs)
	response, err := forward(ctx, p, client.Read, r, &r.Urn, &r.Type)
	ds.fromBridge(response.GetProperties(), response.GetInputs())
	return response, err
}

func (p *provider) Update(ctx context.Context, r *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	token := typeOf(r.Urn)
	differencesOf[token].toBridge(r.Olds, r.OldInputs, r.News)
	update := func() (*pulumirpc.UpdateResponse, error) {
		response, err := forward(ctx, p, client.Update, r, &r.Urn, &r.Type)
		differencesOf[token].fromBridge(response.GetProperties())
		return response, err
	}
	response, err := update()
	if err != nil && !r.Preview && idProperties[token] != "" {
		r.Preview = true
		if planned, planErr := update(); planErr == nil {
			err = partialState(token, r.Id, planned.Properties, err)
		}
	}
	return response, err
}

func (p *provider) Delete(ctx context.Context, r *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	differencesOf[typeOf(r.Urn)].toBridge(r.Properties, r.OldInputs)
	return forward(ctx, p, client.Delete, r, &r.Urn, &r.Type)
}
