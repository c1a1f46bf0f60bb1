package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/cluster"
	"gpuportal/internal/collector/wire"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

type nodeList struct {
	Servers []ServerAge `json:"servers"`
	Nodes   []liveNode  `json:"nodes" doc:"In order of server and name."`
	Page
}

type liveNode struct {
	Server string      `json:"server"`
	Name   string      `json:"name"`
	Model  string      `json:"model,omitempty" doc:"Left out for a node that the site does not describe."`
	Idle   bool        `json:"idle" doc:"True when a new job could have all of it."`
	GPUs   GPUsByUse   `json:"gpus"`
	Vnodes []liveVnode `json:"vnodes" doc:"A Slurm node has one."`
}

type liveVnode struct {
	Name     string            `json:"name,omitempty"`
	State    string            `json:"state,omitempty" doc:"In the scheduler's words."`
	Note     string            `json:"note,omitempty" doc:"Only admins get it, since it can name people."`
	Down     bool              `json:"down" doc:"It takes no new job."`
	GPUs     GPUsByUse         `json:"gpus"`
	Has      vnodeResources    `json:"has"`
	Assigned vnodeResources    `json:"assigned"`
	Shares   wire.ListedShares `json:"shares,omitzero" doc:"Where Slurm shares out its GPUs."`
}

type vnodeResources struct {
	CPUs   int   `json:"cpus"`
	MemMiB int64 `json:"mem_mib"`
}

type nodesInput struct {
	AtSite
	Server string `query:"server"`
	Queue  string `query:"queue" doc:"Only nodes that this queue sends jobs to."`
	Model  string `query:"model"`
	Paging
}

func (a stored) addNodes(read section) {
	serve(read, huma.Operation{
		OperationID: "list-nodes", Path: "/api/v1/sites/{site}/nodes", Summary: "List the nodes, and the use of their GPUs",
	}, opening(a.inForce, a.listNodes))
}

func (a stored) listNodes(ctx context.Context, in *nodesInput, s *site.Site) (nodeList, error) {
	type placed struct {
		key, server string
		node        *cluster.Node
	}
	var all []placed
	feeds := a.Cluster.ViewFor(viewer(ctx), s).Feeds
	for _, f := range feeds {
		q := s.Queue(in.Queue, f.Server)
		for i := range f.Nodes {
			n := &f.Nodes[i]
			if (in.Server == "" || in.Server == f.Server) && (in.Model == "" || in.Model == n.Model) && (in.Queue == "" || q != nil && n.Takes(s, q)) {
				all = append(all, placed{byNames(f.Server, n.Name), f.Server, n})
			}
		}
	}
	nodes, page, err := pageOf(all, in.Paging, func(p placed) string { return p.key })
	return nodeList{each(feeds, serverAge), each(nodes, func(p placed) liveNode { return nodeOf(p.server, p.node) }), page}, err
}

func nodeOf(server string, n *cluster.Node) liveNode {
	resources := func(r job.Resources) vnodeResources { return vnodeResources{r.CPUs, mebibytes(r.Mem)} }
	return liveNode{server, n.Name, n.Model, n.Idle(), GPUsByUse(n.GPUs()), each(n.Vnodes, func(v cluster.Vnode) liveVnode {
		return liveVnode{v.Name, v.State, v.Note, v.Down, GPUsByUse(v.GPUs), resources(v.Has), resources(v.Assigned), wire.ListedShares(v.Shares)}
	})}
}
