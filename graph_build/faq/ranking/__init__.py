"""How FAQs are indexed and ranked."""
