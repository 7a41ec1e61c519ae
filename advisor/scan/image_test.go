package scan

import (
	"testing"

	"jvet/flagdb"
)

func TestParseImage(t *testing.T) {
	for image, version := range map[string]string{
		"eclipse-temurin:17-jre":                         "17",
		"eclipse-temurin:17.0.9_9-jdk-jammy":             "17.0.9",
		"eclipse-temurin:21_35-jre":                      "21",
		"eclipse-temurin:8u392-b08-jre@sha256:11aa":      "8u392",
		"openjdk:8-jre-alpine3.9":                        "8",
		"openjdk:11.0-jre":                               "11",
		"localhost:5000/base/java:1.8.0_151":             "8u151",
		"amazoncorretto:21-al2023":                       "21",
		"azul/zulu-openjdk-alpine:11":                    "11",
		"adoptopenjdk/openjdk11:alpine-jre":              "11",
		"adoptopenjdk/openjdk8:jre8u282-b08":             "8u282",
		"bellsoft/liberica-runtime-container:jre-17-cds": "17",
		"maven:3.9.6-eclipse-temurin-21":                 "21",
		"gradle:8.5-jdk17":                               "17",
		"tomcat:9.0.80-jdk8-corretto":                    "8",
		"gcr.io/distroless/java17-debian12:nonroot":      "17",
		"ubi8/openjdk-17-runtime:1.14":                   "17",

		"eclipse-temurin": "", "openjdk:latest": "", "tomcat:9": "", "orders:17": "", "orders-java:11.2": "", "ubuntu:22.04": "",
		"registry.example/java:1.11.0": "", "acme/openjdk:17": "", "java:2.1": "", "openjdk:2024.1": "", "openjdk:_": "", "gcr.io/distroless/java": "", "": "",
	} {
		expected, _ := flagdb.ParseRelease(version)
		if actual, _ := parseImage(image); actual.Release != expected {
			t.Errorf("%s: %s, expected %s", image, actual, expected)
		}
	}
	if actual, _ := parseImage("ibm-semeru-runtimes:open-17.0.4.1_1-jre"); actual.VM != flagdb.OpenJ9VM || actual.Release.Major != 17 {
		t.Errorf("Semeru: %v", actual)
	}
}

func TestParseImageCertainty(t *testing.T) {
	for image, expected := range map[string]bool{
		"openjdk:17": true, "docker.io/library/eclipse-temurin:21": true, "azul/zulu-openjdk:11": true, "gcr.io/distroless/java17": true,
		"registry.example/orders:1.4-jdk21": true,

		"registry.example/eclipse-temurin:17": false, "acme/java17-base:3": false, "java11-migrator:2": false, "registry.example/openjdk:8-jre": false,
	} {
		if jdk, isCertain := parseImage(image); !jdk.Release.Known() || isCertain != expected {
			t.Errorf("%s: JDK %s, certain = %t, expected %t", image, jdk.Release, isCertain, expected)
		}
	}
}

func TestParsePath(t *testing.T) {
	for path, expected := range map[string]int{
		"/usr/lib/jvm/java-8-openjdk-amd64": 8, "/opt/jdk1.8.0_202": 8, "java-11-openjdk-devel": 11, "java 17.0.9-tem": 17, "java/1.8": 8, "$JDK8_HOME": 8,
		"/Library/Java/JavaVirtualMachines/temurin-21.jdk/Contents/Home": 21, "$(/usr/libexec/java_home -v 1.8)": 8, "/opt/runtime": 0, "/opt/java/app-2.1": 0,
	} {
		if actual := parsePath(path).Release.Major; actual != expected {
			t.Errorf("%s: JDK %d, expected %d", path, actual, expected)
		}
	}
}

func FuzzParseImage(f *testing.F) {
	f.Add("maven:3.9.6-eclipse-temurin-21")
	f.Fuzz(func(t *testing.T, image string) {
		if build, _ := parseImage(image); build.Release.Known() != (build.VM != "") {
			t.Errorf("%q: %v", image, build)
		}
	})
}
