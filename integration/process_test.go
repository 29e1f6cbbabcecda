package integration

var processCases []labCase
