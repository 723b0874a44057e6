"""Parts of pages that deal with live traces, signing in and safekeeping."""
