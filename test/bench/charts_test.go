package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var chartFleetSizes = flag.String("chart-clusters", "20,200", "how many clusters BenchmarkCharts has; helm renders the first of these fleets")

// BenchmarkCharts runs check and diff on fleets whose clusters each install 100 charts with values of their own, and helm
// template once for each Application, as many at a time as there are cores. growth is check's time against that of the
// first fleet, and speedup is helm's against check's.
func BenchmarkCharts(b *testing.B) {
	command, folder := buildCommand(b), b.TempDir()
	charts := gatherCharts(b, folder)
	var first cost
	for i, size := range strings.Split(*chartFleetSizes, ",") {
		clusters, err := strconv.Atoi(size)
		require.NoError(b, err)
		dir := writeFleet(b, charts, clusters)
		run := func(spent *cost, arguments ...string) []byte {
			cmd := exec.Command(command, append(arguments, "-C", dir, "--repo", dir, "--charts", folder, "--json")...)
			cmd.Env = withDefaultCollector()
			output, err := cmd.Output()
			// Charts from elsewhere may have findings.
			require.Contains(b, []int{0, 1}, cmd.ProcessState.ExitCode(), "%v", err)
			spent.add(cmd.ProcessState)
			return output
		}

		var check cost
		b.Run("check/"+size, func(b *testing.B) {
			var report struct {
				Coverage struct{ Units, Rendered, Objects int }
			}
			var output []byte
			for b.Loop() {
				output = run(&check, "check")
			}
			require.NoError(b, json.Unmarshal(output, &report))
			require.GreaterOrEqual(b, report.Coverage.Units, clusters*applicationsPerCluster, "%.3000s", output)
			require.Equal(b, report.Coverage.Units, report.Coverage.Rendered, "%.3000s", output)
			check.report(b)
			if b.ReportMetric(float64(report.Coverage.Objects), "objects"); i == 0 {
				first = check
			} else if first.elapsed > 0 {
				b.ReportMetric(float64(check.elapsed)/float64(first.elapsed), "growth")
			}
		})

		b.Run("diff/"+size, func(b *testing.B) {
			writeFile(b, valueFile(dir, clusterName(clusters-1), charts[len(charts)-1]), clusterValues("edited", "any"))
			var diff cost
			for b.Loop() {
				require.Contains(b, string(run(&diff, "diff", "HEAD")), "--cluster-name=edited")
			}
			diff.report(b)
		})

		if i == 0 {
			b.Run("helm/"+size, func(b *testing.B) { benchmarkHelm(b, dir, charts, clusters, check) })
		}
	}
}

func benchmarkHelm(b *testing.B, dir string, charts []chart, clusters int, check cost) {
	var helm cost
	var adding sync.Mutex
	for b.Loop() {
		var work errgroup.Group
		work.SetLimit(runtime.GOMAXPROCS(0))
		for i := range clusters {
			for _, c := range charts {
				cmd := helmTemplate(b, c, valueFile(dir, clusterName(i), c))
				work.Go(func() error {
					if err := cmd.Run(); err != nil {
						return fmt.Errorf("%s: %w", cmd, err)
					}
					adding.Lock()
					defer adding.Unlock()
					helm.add(cmd.ProcessState)
					return nil
				})
			}
		}
		require.NoError(b, work.Wait())
	}
	if helm.report(b); check.elapsed > 0 {
		b.ReportMetric(float64(helm.elapsed)/float64(check.elapsed), "speedup")
		b.ReportMetric(float64(helm.cpu)/float64(check.cpu), "cpu-speedup")
	}
}

// helmTemplate is the command that Argo CD runs.
func helmTemplate(b *testing.B, c chart, values string) *exec.Cmd {
	cmd := exec.Command("helm", "template", c.name, c.archive, "--namespace", c.name, "--kube-version", kubeVersion+".0", "--include-crds", "--values", values)
	require.NoError(b, cmd.Err, "put helm on the PATH")
	cmd.Env = withDefaultCollector()
	return cmd
}

// withDefaultCollector returns the environment less the settings that suit the compiler, which would change the figures.
func withDefaultCollector() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GOGC=") || strings.HasPrefix(v, "GOMEMLIMIT=") })
}

func buildCommand(b *testing.B) string {
	command := filepath.Join(b.TempDir(), "gitops-bridge")
	built, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", command, "../../programs/gitops-bridge").CombinedOutput()
	require.NoError(b, err, "%s", built)
	return command
}

// A cost is that of some processes. peak is the most memory, in KiB, that one had resident.
type cost struct {
	elapsed, cpu time.Duration
	peak         int64
}

func (c *cost) add(process *os.ProcessState) {
	peak := process.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		peak /= 1024 // It counts bytes.
	}
	c.cpu, c.peak = c.cpu+process.UserTime()+process.SystemTime(), max(c.peak, peak)
}

// report turns the sums into those of one operation.
func (c *cost) report(b *testing.B) {
	c.elapsed, c.cpu = b.Elapsed()/time.Duration(b.N), c.cpu/time.Duration(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.elapsed.Seconds(), "s")
	b.ReportMetric(c.cpu.Seconds(), "cpu-s")
	b.ReportMetric(float64(c.peak)/1024, "peak-MiB")
}
