package cli_test

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestClicksSurviveShutdownAndBackup(t *testing.T) {
	now := time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)
	f := newFixture(t)
	f.dependencies.Clock = func() time.Time { return now }

	settings := config.Default()
	settings.DataDirectory = f.env["SHOPWREN_DATA"]

	application, err := app.Open(t.Context(), &settings, app.Dependencies{Logger: slog.New(slog.DiscardHandler), Clock: f.dependencies.Clock})
	requireNoError(t, err)
	storetest.SeedCrawl(t, application.Store, "a.test", now, storetest.NewProduct("tub", "Tub", "1"))
	application.Clicks.RecordClick("", "a.test")
	application.Clicks.RecordClick("", "a.test")
	application.Clicks.RecordClick("tea", "a.test")
	requireNoError(t, application.Close())

	backupPath := filepath.Join(t.TempDir(), "backup")
	f.assertCommand("backup "+backupPath, 0)
	f.env["SHOPWREN_DATA"] = t.TempDir()
	f.assertCommand("restore "+backupPath, 0)

	f.assertCommand("clicks", 0, "2026-06-01  tea     a.test  1", "3 clicks in this period")
	f.assertCommand("clicks www.a.test --json --from 2026-06-01", 0, `{"day":"2026-06-01","collection":null,"shop":"a.test","clicks":2}`)
	f.assertCommand("clicks --until 2026-05-31", 0, "0 clicks")
	f.assertCommand("clicks --from 2026-06-02", 2, "from 2026-06-02 is after until 2026-06-01")
	f.assertCommand("clicks --from 1.6.2026", 2, "--from")
	f.assertCommand("clicks b.test", 1, `unknown shop "b.test"`)
	f.assertCommand("domains show a.test", 0, "3 from the pages")
}

func TestMissingSiteFileStopsServe(t *testing.T) {
	f := newFixture(t)
	f.env["SHOPWREN_CONFIG"] = writeTempFile(t, "shopwren.toml", "[[collection]]\nname = 'tea'\ntitle = 'Tea'\ntheme.logo = 'logo.svg'")

	f.assertCommand("serve --listen 127.0.0.1:0", 2, `collection "tea": theme.logo: open `, "logo.svg: no such file")
}
