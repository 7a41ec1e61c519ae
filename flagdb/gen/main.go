// Gen writes the database in flagdb/data. Run it from the project's root:
//
//	go run ./flagdb/gen [JDK...]
//
// Each JDK named is measured and added, or replaces the build of the same version. The
// releases known only from gen/inputs and the curated files in flagdb/model are always rebuilt.
//
//	go run ./flagdb/gen -api JDK-HOME...
//
// rebuilds the table of flagdb/api from the JDKs named.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == "-api" {
		table, err := generateAPITable(os.Args[2:])
		if err == nil {
			err = os.WriteFile(filepath.Join("flagdb", "api", "api.tsv.zst"), table, 0o644)
		}
		if err != nil {
			log.Fatal("gen: ", err)
		}
		return
	}
	files, err := generateTables("flagdb", os.Args[1:])
	if err != nil {
		log.Fatal("gen: ", err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join("flagdb", "data", name), []byte(text), 0o644); err != nil {
			log.Fatal("gen: ", err)
		}
	}
}

// generateTables returns the text of each file of the database, by name.
func generateTables(root string, jdks []string) (map[string]string, error) {
	db, err := loadDatabase(filepath.Join(root, "data"))
	if err != nil {
		return nil, err
	}
	published, err := readPublished(filepath.Join(root, "gen", "inputs"))
	if err != nil {
		return nil, err
	}
	for _, path := range jdks {
		if err := db.measureJDK(path, published.listNames()); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	published.addTo(db.flags)
	files, err := compileModel(filepath.Join(root, "model"), db)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, map[string]string{"flags.tsv": db.flags.String(), "logging.tsv": db.logging.String(), "modules.tsv": db.modules.String()})
	return files, nil
}
