"""A LangChain retriever. It needs the extra `langchain`."""

try:
    from langchain_core.callbacks import CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
except ImportError as error:
    raise ImportError("The retriever needs LangChain: pip install 'graph-build[langchain]'") from error

from graph_build.api import Client


class GraphBuildRetriever(BaseRetriever):
    """Returns the hits of `Client.search` as documents: the title, then the best passage."""

    client: Client
    collection: str
    k: int = 3

    def _get_relevant_documents(self, query: str, *, run_manager: CallbackManagerForRetrieverRun) -> list[Document]:
        found = self.client.search(self.collection, query, self.k).as_json()
        hits = found.pop("hits")
        return [
            Document(f"{hit['title']}\n{hit.pop('text')}".strip(), id=hit["id"], metadata=found | hit) for hit in hits
        ]
