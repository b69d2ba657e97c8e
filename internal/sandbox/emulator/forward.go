package emulator

import (
	"maps"
	"net/http"
	"strconv"
)

// guards refuse what AWS refuses and moto would let through.
var guards = map[string]func(*Emulator, *request) error{
	"iam:CreateRole":             (*Emulator).checkTrustPolicy,
	"iam:UpdateAssumeRolePolicy": (*Emulator).checkTrustPolicy,
	"iam:CreatePolicy":           (*Emulator).checkManagedPolicySize,
	"iam:CreatePolicyVersion":    (*Emulator).checkManagedPolicySize,
	"iam:PutRolePolicy":          (*Emulator).checkInlinePolicySize,
	"iam:DeletePolicy":           (*Emulator).checkPolicyDetached,
	"ec2:DeleteVpc":              (*Emulator).checkVPCUnused,
	"ec2:DeleteSubnet":           (*Emulator).checkSubnetUnused,
	"ec2:DeleteSecurityGroup":    (*Emulator).checkSecurityGroupUnused,
	"ec2:DetachInternetGateway":  (*Emulator).checkGatewayUnused,
}

// ownAnswers serve, under the emulator's lock, what moto lacks. One that returns nothing leaves the call to moto.
var ownAnswers = map[string]func(*Emulator, *request) (any, error){
	"autoscaling:CreateOrUpdateTags":  (*Emulator).changeGroupTags,
	"autoscaling:DeleteTags":          (*Emulator).changeGroupTags,
	"autoscaling:DescribeTags":        (*Emulator).describeGroupTags,
	"ec2:CreatePlacementGroup":        (*Emulator).createPlacementGroup,
	"ec2:DeletePlacementGroup":        (*Emulator).deletePlacementGroup,
	"ec2:DescribePlacementGroups":     (*Emulator).describePlacementGroups,
	"ec2:CreateTags":                  (*Emulator).tagPlacementGroup,
	"ec2:DeleteTags":                  (*Emulator).tagPlacementGroup,
	"ec2:DescribeVpcEndpointServices": (*Emulator).describeInterfaceService,
	"ec2:GetEbsDefaultKmsKeyId":       (*Emulator).defaultEBSKey,
	"ec2:DescribeImages":              (*Emulator).describeProvidedImages,
}

// forwardToMoto answers a call to any service but EKS and STS, mostly through moto.
func (em *Emulator) forwardToMoto(w http.ResponseWriter, r *request) error {
	operation := r.service + ":" + r.action
	if serve := ownAnswers[operation]; serve != nil {
		out, err := em.locked(serve, r)
		if err != nil {
			return err
		}
		if out != nil {
			em.journal.record(r, subject(r, nil))
			writeXML(w, http.StatusOK, r.action+"Response", out)
			return nil
		}
	}
	if guard := guards[operation]; guard != nil {
		if err := guard(em, r); err != nil {
			return err
		}
	}
	forward := motoFixes[operation]
	if forward == nil {
		forward = (*moto).forward
	}
	resp, answer := forward(em.moto, r)
	if resp.StatusCode < http.StatusMultipleChoices {
		em.journal.record(r, subject(r, answer))
	}
	maps.Copy(w.Header(), resp.Header)
	w.Header().Del("Connection")
	if r.Method != http.MethodHead {
		w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
	}
	w.WriteHeader(resp.StatusCode)
	_, _ = w.Write(answer) // The client has gone.
	return nil
}

func (em *Emulator) locked(serve func(*Emulator, *request) (any, error), r *request) (any, error) {
	em.mu.Lock()
	defer em.mu.Unlock()
	return serve(em, r)
}
