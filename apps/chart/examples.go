package chart

import (
	"github.com/porthole-mcp/porthole/apps/chart/plot"
	"github.com/porthole-mcp/porthole/internal/app"
	"github.com/porthole-mcp/porthole/internal/datasource"
)

// examples are the calls that the built-in host offers. They query the sample tables.
var examples = []app.Example{
	newExample("Seattle weather", "Four years of highs and lows. Click a point, or adjust the grain.", visualizeInput{
		Title:     "Seattle's average daily high and low, °C",
		SQL:       "SELECT date, temp_max AS high, temp_min AS low\nFROM seattle_weather ORDER BY date",
		Aggregate: plot.Avg, Grain: plot.Week,
	}),
	newExample("Largest countries", "A bar chart, picked from the SQL alone.", visualizeInput{
		SQL: "SELECT country, pop AS population FROM gapminder WHERE year = 2005 ORDER BY 2 DESC LIMIT 10",
	}),
	newExample("Penguins", "A scatter plot, coloured by species.", visualizeInput{
		Title: "Penguins' body mass by flipper length",
		SQL: "SELECT species, island, flipper_length_mm, body_mass_g " +
			"FROM penguins WHERE body_mass_g IS NOT NULL",
		Type: plot.Scatter, X: "flipper_length_mm", Y: []string{"body_mass_g"}, Series: "species",
	}),
	newExample("A table", "Sort it, page through it and pick a row.", visualizeInput{
		Title: "Countries in 2005", SQL: "SELECT country, pop, life_expect, fertility FROM gapminder WHERE year = 2005",
		Type: plot.Table,
	}),
}

func newExample(title, description string, in visualizeInput) app.Example {
	in.Source = datasource.BuiltinName
	return app.Example{Title: title, Description: description, Tool: "visualize_data", Arguments: in}
}
