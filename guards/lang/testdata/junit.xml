<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="calc.CalcTest" tests="4" skipped="1" failures="2" errors="0" timestamp="2027-01-02T08:47:20.485Z" time="0.015">
  <properties/>
  <testcase name="adds" classname="calc.CalcTest" time="0.005"/>
  <testcase name="later" classname="calc.CalcTest" time="0.0">
    <skipped/>
  </testcase>
  <testcase name="multiplies" classname="calc.CalcTest" time="0.006">
    <failure message="java.lang.AssertionError: expected:&lt;1&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;1&gt; but was:&lt;2&gt;
</failure>
  </testcase>
  <testcase name="divides" classname="calc.CalcTest" time="0.001">
    <failure message="java.lang.RuntimeException: x" type="java.lang.RuntimeException">java.lang.RuntimeException: x
</failure>
  </testcase>
  <system-out><![CDATA[<testcase name="printed"><failure/></testcase>]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
