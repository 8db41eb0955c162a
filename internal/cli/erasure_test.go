package cli_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/cli"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const subjectMention = "Quast & Tochter GmbH, Zsofia@Mail.example, Tel. 030 / 231 251 23, DE 314 159 262"

// columnScanner is a db.DumpWriter that collects the columns in which a lowercase fragment occurs.
type columnScanner struct {
	fragment string
	table    db.Table
	columns  map[string]bool
}

func (s *columnScanner) BeginTable(table db.Table) error {
	s.table = table
	return nil
}

func (s *columnScanner) WriteRow(values []any) error {
	for i, value := range values {
		text := strings.ToLower(fmt.Sprintf("%s", value))
		if strings.Contains(strings.ReplaceAll(text, " ", ""), s.fragment) {
			s.columns[s.table.Name+"."+s.table.Columns[i]] = true
		}
	}

	return nil
}

// erasureFixture holds data about quast.test, and mentions of its operator in the data about other.test.
type erasureFixture struct {
	*fixture
	store *storage.Repositories
}

func newErasureFixture(t *testing.T, database storetest.Database) *erasureFixture {
	f := &erasureFixture{fixture: newFixture(t), store: database.Open(t)}
	f.env["SHOPWREN_DATA"] = database.Directory
	f.env["SHOPWREN_DB"] = database.PostgresURL

	web := f.startFakeWeb()
	for domain, notice := range map[string]string{
		"quast.test": "Quast &amp; Tochter GmbH<br>Amselweg 3<br>10115 Berlin</p><p>E-Mail: zsofia@mail.example</p><p>Telefon: 030 23125123</p><p>USt-IdNr.: DE314159262",
		"other.test": "Other Handel GmbH<br>Ring 1<br>50667 Köln",
	} {
		web.AddSite(domain, fakeweb.Pages{
			"/": fakeweb.HTML(`<html lang="de"><title>` + subjectMention + `</title><a href="/warenkorb">Warenkorb</a>
				<p>19,90 €</p><button>In den Warenkorb</button><p>Versandkosten</p><a href="/impressum">Impressum</a>`),
			"/robots.txt": fakeweb.Text("# " + subjectMention + "\nUser-agent: *\nDisallow: /cart\n"),
			"/impressum":  fakeweb.HTML(`<html lang="de"><title>Impressum</title><h1>Impressum</h1><p>` + notice + `</p>`),
		})

		member, err := f.store.Ownership.ClaimDomain(t.Context(), ownershipstore.Proof{Shop: domain}, subjectMention, "token of "+domain)
		requireNoError(t, err)

		entry := ownershipstore.ProfileEntry{Field: "description", Fingerprint: "1", Value: "Ask " + subjectMention}
		requireNoError(t, f.store.Ownership.AcceptProfileEntry(t.Context(), member.Domain, entry, true))
		requireNoError(t, f.store.Ownership.SetOrganizationDescription(t.Context(), domain, subjectMention))
		f.seedProduct(domain, "first", time.Hour)
	}

	f.assertCommand("assess quast.test other.test", 0)
	f.runArguments("check", "quast.test")
	f.runArguments("domains", "note", "other.test", subjectMention)
	requireNoError(t, f.store.Assessment.SaveOwnerResponse(t.Context(), "other.test", subjectMention))

	return f
}

func (f *erasureFixture) seedProduct(domain, id string, age time.Duration) {
	product := storetest.NewProduct(id, "Mug by "+subjectMention, "9.90")
	product.Description = "<p>" + strings.ReplaceAll(subjectMention, "&", "&amp;") + ` <a href="tel:+493023125123">call</a></p>`
	product.Brand = subjectMention
	product.Variants[0].Name = subjectMention

	storetest.SeedCrawl(f.t, f.store, domain, time.Now().Add(-age).Truncate(time.Second), product)

	shop, err := f.store.Catalog.GetShop(f.t.Context(), domain)
	requireNoError(f.t, err)
	requireNoError(f.t, f.store.Catalog.SavePageRecord(f.t.Context(), db.Lease{}, shop.ID, product.URL, `{"title":"`+product.Title+`"}`))

	validator := httpcache.Validator{ETag: `"1"`, FetchedAt: time.Now()}
	entries := []catalogstore.CacheEntry{{Key: int64(age), Validator: validator, Content: product.Title}}
	requireNoError(f.t, f.store.Catalog.SaveCacheEntries(f.t.Context(), db.Lease{}, shop.ID, entries, time.Time{}))
}

// runArguments runs a command whose arguments may contain spaces, and returns its output.
func (f *erasureFixture) runArguments(args ...string) string {
	var output strings.Builder
	cli.Run(f.t.Context(), args, f.newProcess(&output, &output))

	return output.String()
}

// listColumnsContaining scans every column of every table.
func (f *erasureFixture) listColumnsContaining(fragment string) []string {
	scanner := &columnScanner{fragment: fragment, columns: map[string]bool{}}
	requireNoError(f.t, f.store.DB.DumpTables(f.t.Context(), scanner))

	return slices.Sorted(maps.Keys(scanner.columns))
}

func TestErasedValueIsInNoColumnOfAnyTable(t *testing.T) {
	for subject, fragment := range map[string]string{
		"zsofia@mail.example":  "zsofia",
		"+49 30 23125123":      "23125123",
		"de 314159262":         "314159262",
		"quast & tochter gmbh": "tochter",
	} {
		t.Run(fragment, func(t *testing.T) {
			t.Parallel()
			storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
				f := newErasureFixture(t, database)

				showOutput := f.runArguments("domains", "show", subject)
				for _, expected := range []string{"Amselweg 3", "other.test", "products.title", "products.offers", "assessments.note", "members.name"} {
					if !strings.Contains(showOutput, expected) {
						t.Errorf("domains show: expected %q in the output\n%s", expected, showOutput)
					}
				}

				output := f.runArguments("domains", "erase", subject)
				if columns := f.listColumnsContaining(fragment); len(columns) > 0 {
					t.Fatalf("after erasure, %q is in %v\n%s", fragment, columns, output)
				}

				f.assertCommand("assess quast.test other.test", 0, "Other Handel GmbH")
				f.seedProduct("other.test", "second", 0)

				if columns := f.listColumnsContaining(fragment); len(columns) > 0 {
					t.Errorf("after later crawls, %q is in %v", fragment, columns)
				}

				f.assertCommand("search mug", 0, "Mug by", "/products/second")
			})
		})
	}
}

func TestDomainIsShownAndErasedInAllProducts(t *testing.T) {
	for _, subject := range []string{"quast.test", "DE314159262", "Quast & Tochter GmbH"} {
		t.Run(subject, func(t *testing.T) {
			t.Parallel()
			storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
				f := newErasureFixture(t, database)

				showOutput := f.runArguments("domains", "show", subject, "--json")
				for _, kind := range []string{"listing", "organization", "member", "profile_entry", "check", "requests"} {
					if !strings.Contains(showOutput, `"domain":"quast.test","kind":"`+kind+`"`) {
						t.Errorf("domains show: expected an item of kind %q in the output\n%s", kind, showOutput)
					}
				}

				f.runArguments("domains", "erase", subject)

				// The name keeps sources from importing the domain again, and the site state enforces the request delay.
				columns := f.listColumnsContaining("quast.test")
				columns = slices.DeleteFunc(columns, func(column string) bool { return column == "domains.name" || column == "site_states.site" })

				if len(columns) > 0 {
					t.Errorf("after erasure, the domain is in %v", columns)
				}

				f.assertCommand("domains show other.test --json", 0, `"kind":"listing"`, `"kind":"organization"`, "Other Handel GmbH")
			})
		})
	}
}

func TestEraseRefusesWordsThatAreNoCompanyName(t *testing.T) {
	f := newErasureFixture(t, storetest.NewSQLite(t))

	output := f.runArguments("domains", "erase", "Mug by")
	if !strings.Contains(output, "no legal notice or profile names") || len(f.listColumnsContaining("mugby")) == 0 {
		t.Errorf("got output %q, expected a refusal and unchanged product titles", output)
	}
}

// The fixture keeps the database open, as a running server does.
func TestErasedValueIsInNoSQLiteFile(t *testing.T) {
	database := storetest.NewSQLite(t)
	f := newErasureFixture(t, database)
	f.runArguments("domains", "erase", "zsofia@mail.example")

	for _, name := range []string{db.SQLiteFileName, db.SQLiteFileName + "-wal"} {
		content, err := os.ReadFile(filepath.Join(database.Directory, name))
		requireNoError(t, err)

		if count := strings.Count(string(content), "zsofia"); count > 0 {
			t.Errorf("%s contains the erased address %d times", name, count)
		}
	}
}

// The other shop has more products, so that no ordinary merge rewrites the segment. The test keeps the database open.
func TestErasedTextIsInNoDataFile(t *testing.T) {
	for _, command := range []string{"domains erase zsofia@mail.example", "domains erase quast.test", "remove quast.test --purge"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()

			database := storetest.NewSQLite(t)
			store := database.Open(t)
			f := newFixture(t)
			f.env["SHOPWREN_DATA"] = database.Directory

			var otherProducts []model.Product
			for i := range 20 {
				otherProducts = append(otherProducts, storetest.NewProduct(fmt.Sprint(i), fmt.Sprint("Plate ", i), "4.90"))
			}

			mug := storetest.NewProduct("mug", "Mug", "9.90")
			mug.Description = "Write to zsofia@mail.example"

			crawledAt := time.Now().Truncate(time.Second)
			storetest.SeedCrawl(t, store, "other.test", crawledAt, otherProducts...)
			storetest.SeedCrawl(t, store, "quast.test", crawledAt, mug)

			f.assertCommand("search zsofia", 0, "Mug")
			if paths := listDataFilesContaining(t, database, "zsofia"); len(paths) < 2 {
				t.Fatalf("before erasure, the address is in %v, expected an index file and a database file", paths)
			}

			f.assertCommand(command, 0)
			if paths := listDataFilesContaining(t, database, "zsofia"); len(paths) > 0 {
				t.Errorf("after erasure, the address is in %v", paths)
			}

			f.assertCommand("search plate", 0, "Plate")
		})
	}
}

// The operator's pages and the scheduler delete shops without a command that truncates the write-ahead log afterwards.
func TestServerRemovesDeletedTextFromSQLiteFiles(t *testing.T) {
	database := storetest.NewSQLite(t)
	store := database.Open(t)
	f := newFixture(t)
	f.env["SHOPWREN_DATA"] = database.Directory

	storetest.SeedCrawl(t, store, "quast.test", time.Now().Truncate(time.Second), storetest.NewProduct("mug", "Mug of zsofia", "9.90"))
	requireNoError(t, store.Catalog.DeleteShop(t.Context(), "quast.test"))

	if paths := listDataFilesContaining(t, database, "zsofia"); len(paths) == 0 {
		t.Fatal("before the server starts, the title is in no file, expected the write-ahead log")
	}

	f.startServerWithoutCrawling()

	deadline := time.Now().Add(time.Minute)
	for range time.Tick(20 * time.Millisecond) {
		paths := listDataFilesContaining(t, database, "zsofia")
		if len(paths) == 0 {
			return
		}

		if time.Now().After(deadline) {
			t.Fatalf("the deleted title is still in %v", paths)
		}
	}
}

func listDataFilesContaining(t *testing.T, database storetest.Database, fragment string) []string {
	paths, err := filepath.Glob(filepath.Join(database.Directory, "index", "*"))
	requireNoError(t, err)

	databasePath := filepath.Join(database.Directory, db.SQLiteFileName)
	paths = append(paths, databasePath, databasePath+"-wal")

	return slices.DeleteFunc(paths, func(path string) bool {
		content, err := os.ReadFile(path)
		if !errors.Is(err, fs.ErrNotExist) { // a running server replaces index files
			requireNoError(t, err)
		}

		return !strings.Contains(string(content), fragment)
	})
}
