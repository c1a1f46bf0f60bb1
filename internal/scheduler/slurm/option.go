package slurm

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gpuportal/internal/job"
)

// arity says how an option takes its value.
type arity int

const (
	requiredValue arity = iota
	attachedValue       // optional, and only after "="
	noValue
)

// option is one option of sbatch, salloc or srun.
type option struct {
	name  string
	short byte
	takes arity

	// field, write and clear are set for the options that a Request holds. write returns "" for one that is not asked for.
	field job.Field
	write func(*job.Request) string
	clear func(*job.Request)
	// read is nil if any value will do. Its error completes "This option takes …".
	read func(*job.Request, string) error
	// meant guesses what a value that read refuses stands for. It may be nil.
	meant func(string) string

	// doubt completes "This option …" for one that is not modelled and can change the price.
	doubt string
	// ofPlugin marks one that a SPANK plugin adds to every command.
	ofPlugin bool
}

// priced reports whether the price depends on the option's value.
func (o *option) priced() bool {
	return !slices.Contains([]job.Field{"", job.FieldName, job.FieldProject, job.FieldMail}, o.field)
}

// declare reads a list such as "begin,b= hold,H nice[=]", in which "=" marks a value and "[=]" an optional one.
func declare(doubt, list string) []option {
	var declared []option
	for spec := range strings.FieldsSeq(list) {
		o := option{takes: noValue, doubt: doubt}
		if rest, found := strings.CutSuffix(spec, "[=]"); found {
			spec, o.takes = rest, attachedValue
		} else if rest, found := strings.CutSuffix(spec, "="); found {
			spec, o.takes = rest, requiredValue
		}
		var short string
		o.name, short, _ = strings.Cut(spec, ",")
		if short != "" {
			o.short = short[0]
		}
		if form, checked := valueForms[o.name]; checked {
			o.read = form.check
		}
		declared = append(declared, o)
	}
	return declared
}

const harmless = ""

// sbatchOptions holds every option from Slurm 22.05 to 26.05.
var sbatchOptions = sync.OnceValue(func() []option {
	return slices.Concat(modelled, []option{tresOption},
		declare(harmless, `acctg-freq= begin,b= chdir,D= comment= container= container-id= container-type= context= cpu-freq= deadline= delay-boot=
			dependency,d= distribution,m= error,e= export= export-file= extra= get-user-env[=] gid= gpu-bind= gpu-freq= help,h hold,H
			ignore-pbs input,i= kill-on-invalid-dep= mcs-label= mem-bind= network= nice[=] no-kill,k[=] no-requeue oom-kill-step[=]
			open-mode= output,o= oversubscribe,s parsable power= priority= profile= propagate[=] quiet,Q reboot requeue[=] resv-ports[=]
			signal= stepmgr test-only tres-bind= uid= usage verbose,v version,V wait,W wait-all-nodes= wckey= wrap=`),
		declare("changes which nodes the job gets", `batch= contiguous exclude,x= nodefile,F= nodelist,w= reservation= spread-job
			switches= tmp= use-min-nodes consolidate-segments spread-segments`),
		declare("changes which CPUs the job gets", `core-spec,S= cores-per-socket= extra-node-info,B= gres-flags= mincpus=
			ntasks-per-socket= ntasks-per-tres= overcommit,O sockets-per-node= thread-spec=`),
		declare("asks for resources of its own", "bb= bbf= gpus-per-socket= licenses,L= resources="),
		declare("lets Slurm lower the job's memory as it runs", "mem-update="),
		declare("may send the job to another cluster", "cluster-constraint= clusters,M="),
		declare("lets Slurm shorten the time limit", "time-min="),
	)
})

// optionsFor returns the options of a command. Its own come first, since a letter may mean something else to sbatch.
func optionsFor(command string) []option {
	var own string
	switch command {
	case "salloc":
		own = "bell immediate,I[=] kill-command,K[=] no-bell no-shell x11[=]"
	case "srun":
		own = `accel-bind= bcast[=] bcast-exclude= compress[=] cpu-bind= cpu_bind= disable-status,X epilog= exact het-group= immediate,I[=] no-allocate,Z
			jobid= kill-on-bad-exit,K[=] label,l mpi= msg-timeout= multi-prog overlap preserve-env,E prolog= pty[=]
			quit-on-interrupt relative,r= send-libs[=] slurmd-debug= task-epilog= task-prolog= threads,T= unbuffered,u wait,W= x11[=]`
	default:
		return sbatchOptions()
	}
	batchOnly := strings.Fields("array batch export-file ignore-pbs kill-on-invalid-dep no-requeue parsable requeue wait wrap")
	return slices.Concat(declare(harmless, own),
		slices.DeleteFunc(slices.Clone(sbatchOptions()), func(o option) bool { return slices.Contains(batchOnly, o.name) }))
}

// named returns the option of that name or else, as getopt does, all that start with it.
func named(options []option, name string) []*option {
	// Two options have a second name.
	const tasksPerNode = "tasks-per-node"
	if len(name) > len("t") && strings.HasPrefix(tasksPerNode, name) {
		name = "ntasks-per-node"
	} else if name == "cluster" {
		name = "clusters"
	}
	var found []*option
	for i := range options {
		if o := &options[i]; o.name == name {
			return []*option{o}
		} else if strings.HasPrefix(o.name, name) {
			found = append(found, o)
		}
	}
	return found
}

// valueForm is what sbatch demands of a value that the portal has no use for.
type valueForm struct{ pattern, wanted string }

func (f valueForm) check(_ *job.Request, value string) error {
	if !regexp.MustCompile(`^(?i:` + f.pattern + `)$`).MatchString(value) {
		return errors.New(f.wanted)
	}
	return nil
}

var valueForms = map[string]valueForm{
	"open-mode":           {`[at].*`, "append or truncate"},
	"kill-on-invalid-dep": {`yes|no`, "yes or no"},
	"wait-all-nodes":      {`[01]`, "0 or 1"},
	"signal":              {`([rb]{1,2}:)?\w+(@\d+)?`, "a signal and a number of seconds, such as B:USR1@60"},
	"dependency": {
		`(singleton|\d[\d_:+]*|(after|afterany|afterok|afternotok|aftercorr|afterburstbuffer|expand)(:\d[\d_+*]*)+|[,?])*`,
		"a condition and job ids, such as afterok:123",
	},
	"distribution": {`((\*|block|cyclic|fcyclic|arbitrary|plane(=\d+)?|pack|nopack)[:,]?)+`, "block, cyclic, arbitrary or plane=SIZE"},
}
