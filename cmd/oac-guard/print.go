package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"oac-guard/loop/report"
)

func printJSON[T any](value T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

// list prints items as JSON, or as a table with a row for each.
func list[T any](c *cli.Context, items []T, none string, row func(T) []string) error {
	if c.Bool("json") {
		return printJSON(append([]T{}, items...)) // None is [], not null.
	}
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	if len(rows) == 0 {
		fmt.Println(none)
	}
	return report.Table(os.Stdout, rows)
}

// show prints an item as JSON, or else its text.
func show[T any](c *cli.Context, item T, text string) error {
	if c.Bool("json") {
		return printJSON(item)
	}
	_, err := fmt.Println(report.Plain(strings.TrimRight(text, "\n")))
	return err
}
