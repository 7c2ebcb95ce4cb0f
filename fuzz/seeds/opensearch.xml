<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/"><ShortName>Trees</ShortName><Description>Finds &amp; lists</Description>
<Url type="text/html" method="get" template="https://a.test/find/{language}?q={searchTerms}&amp;p={startPage?}&amp;n=10"><Param name="a" value="{count}"/></Url>
<Query role="example" searchTerms="pear"/></OpenSearchDescription>
