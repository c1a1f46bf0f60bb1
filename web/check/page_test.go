package check_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/web/webtest"
)

const (
	cabeus = "/sites/cabeus/check"
	// tooLong asks gpu_devel for four times what it allows.
	tooLong = "#!/bin/bash\n#PBS -q gpu_devel\n#PBS -l select=1:ncpus=16:ngpus=4:mem=60GB:model=mil_a100\n" +
		"#PBS   -lplace=scatter:excl\n#PBS -l walltime=8:00:00\n\nsetenv MPI_USE_CUDA 1\nmpiexec -np 1 ./a.out '<b>'\n"
)

func upload(t *testing.T, client *webtest.Client, content string) *webtest.Reply {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", "job.pbs")
	if err == nil {
		_, err = file.Write([]byte(content))
	}
	if err != nil || form.Close() != nil {
		t.Fatal(err)
	}
	return client.Do(http.MethodPost, cabeus, form.FormDataContentType(), &body)
}

func TestThePage(t *testing.T) {
	portal := webtest.Start(t)
	client := portal.As(nil)

	t.Run("findings stand beside their lines, and the job is priced all the same", func(t *testing.T) {
		reply := client.Post(cabeus, url.Values{"script": {strings.ReplaceAll(tooLong, "\n", "\r\n")}}).Want(http.StatusOK, "302.88 SBU")
		if !strings.Contains(reply.Text("[data-line='5']"), "gpu_devel allows 2 h") || !strings.Contains(reply.Text("[data-line='7'] .notice"), "setenv") {
			t.Errorf("the listing is %s", reply.Text(".listing"))
		}
		if reply.Page.Find("[data-code=crlf], b").Length() > 0 {
			t.Error("the browser's own line ends were reported, or the script became HTML")
		}
	})

	t.Run("an uploaded file keeps its line ends until it is fixed", func(t *testing.T) {
		reply := upload(t, client, strings.ReplaceAll(tooLong, "\n", "\r\n")).Want(http.StatusOK, "302.88 SBU", "Windows line ends")
		again := url.Values{"script": {reply.Page.Find("textarea").Text()}, "checked": {reply.Page.Find("[name=checked]").AttrOr("value", "")}}
		client.Post(cabeus, again).Want(http.StatusOK, "Windows line ends")
		again.Set("download", "all")
		want := strings.NewReplacer("gpu_devel", "gpu_normal", "setenv MPI_USE_CUDA 1", "export MPI_USE_CUDA=1").Replace(tooLong)
		if got := client.Post(cabeus, again).Body; got != want {
			t.Errorf("the fixed file is %q, want %q", got, want)
		}
	})

	t.Run("the diff has only the lines at fault", func(t *testing.T) {
		reply := client.Post(cabeus, url.Values{"script": {tooLong}, "show": {"all"}})
		if got, want := reply.Text("#diff .removed, #diff .added"), "-#PBS -q gpu_devel +#PBS -q gpu_normal -setenv MPI_USE_CUDA 1 +export MPI_USE_CUDA=1"; got != want {
			t.Errorf("the diff is %q, want %q", got, want)
		}
		if got := reply.Page.Find("textarea").Text(); got != tooLong {
			t.Errorf("showing a fix changed the text to %q", got)
		}
	})

	t.Run("a script for another site is sent there", func(*testing.T) {
		const script = "#!/bin/bash\n#SBATCH --partition=gpu-cascade --qos=gpu --gres=gpu:1 --time=1:00:00\nsrun a.out\n"
		reply := client.Post(cabeus, url.Values{"script": {script}}).Want(http.StatusOK, "written for Slurm", "Check it for Cirrus")
		there := reply.Page.Find("button[formaction]").AttrOr("formaction", "")
		client.Post(there, url.Values{"script": {script}}).Want(http.StatusOK, "1 GPU-hour")
	})

	t.Run("a long script shows the lines near its findings", func(t *testing.T) {
		reply := client.Post(cabeus, url.Values{"script": {tooLong + strings.Repeat("date\n", 5000) + "#PBS -N late\n"}}).Want(http.StatusOK, "4,707 lines with nothing to report")
		if !strings.Contains(reply.Text("[data-line='5009']"), "ignored") {
			t.Errorf("the last line is %q", reply.Text("[data-line='5009']"))
		}
	})

	t.Run("what cannot be checked is refused with the cause", func(t *testing.T) {
		upload(t, client, strings.Repeat("#", 10<<20)).Want(http.StatusRequestEntityTooLarge, "limit of 1 MB")
		client.Post(cabeus, url.Values{"script": {strings.Repeat("#", 2<<20)}}).Want(http.StatusRequestEntityTooLarge, "limit of 1 MB")
		client.Post(cabeus, url.Values{"script": {" \n"}}).Want(http.StatusUnprocessableEntity, "nothing to check")
		client.Do(http.MethodPost, cabeus, "multipart/form-data; boundary=x", strings.NewReader("--x\r\ncut")).Want(http.StatusBadRequest, "did not arrive whole")
		upload(t, client, "\xff\xfe#\x00!\x00").Want(http.StatusOK, "UTF-16")
		client.Post(cabeus, url.Values{"script": {"#PBS -l select=" + strings.Repeat("1:ncpus=1+", 10_000) + "1"}}).Want(http.StatusOK, "256", "No price")
		client.Post(cabeus, url.Values{"script": {tooLong}, "use": {"finding-99"}}).Want(http.StatusOK, "gpu_devel allows 2 h")
	})

	t.Run("every site's example has something to fix, and then runs", func(*testing.T) {
		for _, s := range portal.Catalog.Sites(portal.Now()) {
			path := "/sites/" + s.ID + "/check"
			client.Post(path, url.Values{"example": {"1"}}).Want(http.StatusOK, "Will not run")
			client.Post(path, url.Values{"example": {"1"}, "use": {"all"}}).Want(http.StatusOK, "✓ Within")
		}
	})
}

func TestAFileIsCheckedFixedAndOpenedInTheBuilder(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	file := filepath.Join(t.TempDir(), "job.pbs")
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(tooLong, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	tab.Go(portal.URL + cabeus)
	tab.Inspect("checker-empty")
	tab.Upload("#file", file)
	tab.Follow("#check")
	tab.Expect("[data-line='1']", "Windows line ends")
	tab.Inspect("checker")
	tab.Follow("#fix-all")
	tab.Expect("#diff", "CRLF to LF.\n@@ -1,8 +1,8 @@\n #!/bin/bash\n-#PBS -q gpu_devel\n+#PBS -q gpu_normal")
	tab.Inspect("checker-fix")
	tab.Follow("#to-builder")
	tab.Expect("#estimate", "Within gpu_normal's limits")
	tab.Back()
	tab.Follow("#use-fix")
	tab.Expect("#estimate", "Within gpu_normal's limits")
	tab.Follow("#to-builder")
	tab.Expect("#total", "302.88")
	tab.Expect("#script", "mpiexec -np 1 ./a.out '<b>'")

	tab.Go(portal.URL + "/sites/sciencecluster/check")
	tab.Type("#script", "user@login:~$ srun --gpus=H100:1 -c 5 \\\n  --mem=8G --time=2:00:00 --pty bash -l")
	tab.Follow("#check")
	tab.Expect("#total", "12 CPU-hours")
	tab.Inspect("checker-command")
}
